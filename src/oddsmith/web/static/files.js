// Files and links on their way into and out of the browser. A file's content is held as base64.

import { agreed, h, labelled } from "./elements.js";
import { Refusal } from "./server.js";

const MOST_BYTES = 50_000_000;
const MOST_IN_A_LINK = 5_000_000;

const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

function base64Of(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(new Refusal({ message: `${blob.name} cannot be read` }));
    reader.readAsDataURL(blob);
  });
}

/** Let the user choose files. `then` gets an async function that gives the name and content of each. */
export function chooseFiles(attributes, then) {
  const input = h("input", { type: "file", ...attributes });
  const read = async (file) => {
    if (file.size > MOST_BYTES) throw new Refusal({ message: `${file.name} is too large to be part of a game` });
    return { name: file.name, content: await base64Of(file) };
  };
  input.onchange = () => input.files.length && then(() => Promise.all([...input.files].map(read)));
  input.click();
}

export function downloadFile({ name, content }) {
  download(name, bytesOf(content));
}

/** The game's file as Save would write it. This needs no server. */
export function downloadText({ name, text, line_end }) {
  const [, mark, end] = line_end.match(/^(\ufeff?)(.*)$/s);
  download(name.split("/").at(-1), mark + text.replaceAll("\n", end));
}

function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Show a link that carries `contents`, and copy it. It is all after the #, which a browser sends to no server,
 * and it holds no secret.
 */
export async function copyLink(contents) {
  const packed = new Blob([JSON.stringify(contents)]).stream().pipeThrough(new CompressionStream("deflate"));
  const code = await base64Of(await new Response(packed).blob());
  const plain = code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const field = h("input", { readonly: true, autofocus: true, value: `${location.origin}/link#${plain}` });
  const copy = () => {
    field.select();
    document.execCommand("copy"); // The newer way is closed to a page that a class reaches without https.
  };
  const words = "This link holds the game itself. On a workbench at another address, paste it into Open a link.";
  const closed = agreed([h("p", {}, words), labelled("Link", field)], "Copy", "Close");
  field.form.addEventListener("submit", copy);
  copy();
  await closed;
}

/** What a link carries. It may come from anyone, so only so much is unpacked. */
export async function contentsOfLink(code) {
  try {
    const packed = new Blob([bytesOf(code.trim().replaceAll("-", "+").replaceAll("_", "/"))]).stream();
    const reader = packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    while (text.length <= MOST_IN_A_LINK) {
      const { done, value } = await reader.read();
      if (done) return JSON.parse(text);
      text += value;
    }
    return null;
  } catch {
    return null;
  }
}
