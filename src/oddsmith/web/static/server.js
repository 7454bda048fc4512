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

/** The secret in the address that the user was given. It leaves the address, so that no copy of that has it. */
function takeSecret() {
  const secret = new URLSearchParams(location.search).get("token");
  if (secret && remember("secret", secret)) history.replaceState(history.state, "", location.pathname + location.hash);
  return secret;
}

const givenSecret = takeSecret();
const visitor = recall("visitor") ?? randomName();
remember("visitor", visitor);

/** `signal` cancels the question, and the server then stops its work. */
export async function ask(question, details = {}, signal = undefined) {
  const secret = encodeURIComponent(recall("secret") ?? givenSecret ?? "");
  const headers = { Authorization: `Bearer ${secret}`, "Oddsmith-Visitor": visitor };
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
