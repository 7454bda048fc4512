// Which page is at which address.

import { h } from "./elements.js";
import { classPage } from "./pages/class.js";
import { dicePage } from "./pages/dice.js";
import { galleryPage } from "./pages/gallery.js";
import { bundledGame, draftGame, ownGame, sharedGame } from "./pages/game.js";
import { lessonPage, lessonsPage } from "./pages/lesson.js";
import { linkPage } from "./pages/link.js";
import { restoreScroll } from "./place.js";
import { greeting, Refusal } from "./server.js";
import { Task } from "./task.js";

// Each is an async function of the server's greeting and the rest of the path. It gives the page's
// element, or nothing if there is no such thing.
const PAGES = {
  "": galleryPage,
  games: bundledGame,
  files: ownGame,
  shared: sharedGame,
  drafts: draftGame,
  link: linkPage,
  lessons: (hello, lesson) => (lesson ? lessonPage : lessonsPage)(hello, lesson),
  dice: dicePage,
  class: classPage,
};

const [, section, ...rest] = location.pathname.split("/");
const opening = new Task();
const main = document.querySelector("main");

main.replaceChildren(opening.element);
document.querySelector(`nav a[href="/${CSS.escape(section)}"]:not(.brand)`)?.setAttribute("aria-current", "page");
restoreScroll(main);

opening.start(async (signal) => {
  const hello = await greeting(signal);
  document.body.classList.toggle("owners", Boolean(hello.folder));
  document.querySelector('nav a[href="/class"]').hidden = !(hello.has_class && hello.folder);
  const page = Object.hasOwn(PAGES, section) && (await PAGES[section](hello, decodeURIComponent(rest.join("/"))));
  if (!page) throw new Refusal({ message: "there is nothing at this address", hint: "Choose a page above." });
  main.replaceChildren(h("div", { class: "page" }, page));
});
