"""The CRF that tags medical terms."""
