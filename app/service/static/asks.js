// What a question asks, in words.

export const ASKS = {
  information: "what it is",
  cause: "what causes it",
  symptom: "what its symptoms are",
  diagnosis: "how it is diagnosed",
  treatment: "how it is treated",
  prognosis: "what to expect",
  susceptibility: "who is at risk",
  complication: "what it can lead to",
  find_care: "where to find care",
  side_effect: "what its side effects are",
  interaction: "what it can be taken with",
  dosage: "how much to take",
  usage: "how to use it",
  other: "something else",
};

export const askedInWords = (asks) => asks.map((type) => ASKS[type]).join("; ");
