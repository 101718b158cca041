// Requests to the service: the token, a sign that work is going on, a time limit, and failures in plain words.

import { $ } from "./elements.js";

// The service itself gives up on Neo4j after 60 s, and its answer says more than ours can.
const LIMIT_SECONDS = 75;
const SLOW_SECONDS = 4;

const waiting = new Map();

function showProgress() {
  $("progress").textContent = [...waiting.values()].at(-1) ?? "";
}

function headers() {
  // Mail and word processors put curly quotes around a token. No token holds any, and no header can.
  const token = $("token").value.replace(/^[\s‘’“”„«»]+|[\s‘’“”„«»]+$/g, "");
  if (/[^!-~]/.test(token)) throw new Error("A token has no spaces, curly quotes or accents. Copy it again as plain text.");
  return { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
}

async function send(path, body, signal) {
  const options = { method: "POST", headers: headers(), body: JSON.stringify(body) };
  const late = new AbortController();
  const say = (message) => waiting.set(late, message) && showProgress();
  const timers = [
    setTimeout(say, SLOW_SECONDS * 1000, "Still working. If Neo4j has to start, this can take a minute."),
    setTimeout(() => late.abort(), LIMIT_SECONDS * 1000),
  ];
  say("Working…");
  try {
    const response = await fetch(path, { ...options, signal: AbortSignal.any([late.signal, signal].filter(Boolean)) });
    return { status: response.status, text: await response.text() };
  } catch {
    if (late.signal.aborted) throw new Error(`The service gave no answer in ${LIMIT_SECONDS} s. Try again.`);
    throw new Error("The service did not answer. Check that kbgraph serve is running.");
  } finally {
    timers.forEach(clearTimeout);
    waiting.delete(late);
    showProgress();
  }
}

// A proxy's refusal is not JSON.
function cause({ status, text }) {
  return (text.startsWith("{") && JSON.parse(text).detail) || `The service answered ${status}.`;
}

export async function requestText(path, body, signal) {
  const answer = await send(path, body, signal);
  $("sign-in").hidden = answer.status !== 401;
  if (answer.status === 401) {
    $("token").focus();
    throw new Error($("token").value ? "That is not this service’s token." : "This service needs its token.");
  }
  if (answer.status !== 200) throw new Error(cause(answer));
  return answer.text;
}

export async function request(path, body, signal) {
  return JSON.parse(await requestText(path, body, signal));
}

// Makes a handler of `work`, which gets an abort signal first. A new call cancels the last, and a failure is shown.
export function task(work) {
  let running = new AbortController();
  return async (...values) => {
    running.abort();
    const { signal } = (running = new AbortController());
    $("problem").textContent = "";
    try {
      await work(signal, ...values);
    } catch (error) {
      if (!signal.aborted) $("problem").textContent = error.message;
    }
  };
}
