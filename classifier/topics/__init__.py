"""The topic model: a CRF proposes spans, and a linear SVM chooses among them."""
