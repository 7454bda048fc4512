// Asking the server a question.

import { randomName, recall, remember } from "./storage.js";

const UNREACHABLE = {
  message: "the workbench cannot be reached",
  hint: "It may have been stopped. Your work is kept in this browser.",
};
const BROKEN = { message: "something went wrong in Oddsmith", hint: "The terminal where it runs says what." };

/** A notice in place of an answer. If it `mayPass`, asking again could help. */
export class Refusal extends Error {
  constructor(notice, mayPass = false) {
    super(notice.message);
    Object.assign(this, { notice, mayPass });
  }
}

const visitor = recall("visitor") ?? randomName();
let unstoredSecret = null;
remember("visitor", visitor);

/**
 * The server's greeting. The secret in the address is kept only if it works, and a pupil's never replaces
 * the owner's. It leaves the address, so that no copy of that has it.
 */
export async function greeting(signal) {
  const given = new URLSearchParams(location.search).get("token");
  if (!given) return ask("hello", {}, signal);
  const greet = (secret) => ask("hello", {}, signal, secret).catch(() => null);
  const [before, hello] = await Promise.all([greet(), greet(given)]);
  if (hello && !before?.folder && !remember("secret", given)) unstoredSecret = given;
  if ((hello || before) && !unstoredSecret) history.replaceState(history.state, "", location.pathname + location.hash);
  return ask("hello", {}, signal);
}

/** `signal` cancels the question, and the server then stops its work. */
export async function ask(question, details = {}, signal = undefined, secret = unstoredSecret ?? recall("secret")) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(secret)}`, "Oddsmith-Visitor": visitor };
  let response, answer;
  try {
    response = await fetch(`/api/${question}`, { method: "POST", headers, body: JSON.stringify(details), signal });
    answer = response.status >= 500 ? BROKEN : await response.json();
  } catch {
    signal?.throwIfAborted();
    throw new Refusal(UNREACHABLE, true);
  }
  if (!response.ok) throw new Refusal(answer, response.status !== 422);
  return answer;
}
