// Two files side by side, which zoom and scroll together.

import {ask, describe, element, find} from "./common.js";

const dialog = find("#compare");
const views = () => [...dialog.querySelectorAll(".view")];
let latest; // the pair on show, so that a late answer about another is dropped

export async function compare(keeper, file) {
  const pair = latest = [keeper, file];
  const longest = Math.max(...pair.flatMap(f => [f.width, f.height]));
  find("#panes").replaceChildren(...pair.flatMap(f => pane(f, longest)));
  find("#verdict").textContent = "Comparing…";
  if (!dialog.open) dialog.showModal();
  const found = await ask(`differences/${keeper.id}/${file.id}`).catch(error => ({verdict: error.message, marks: []}));
  if (latest !== pair) return;
  find("#verdict").textContent = found.verdict;
  found.marks.forEach((png, i) => {
    if (png) views()[i].firstChild.append(element("img", {className: "marks", alt: "", src: `data:image/png;base64,${png}`}));
  });
}

// pane shows a picture. At full size, the smaller is enlarged to match the larger.
function pane(file, longest) {
  const sheet = element("div", {className: "sheet"}, element("img", {alt: "", src: `picture/${file.id}`, draggable: false}));
  sheet.style.setProperty("--shape", file.width / file.height);
  sheet.style.setProperty("--full", `${longest * file.width / Math.max(file.width, file.height)}px`);
  const view = element("div", {className: "view"}, sheet);
  let dragged = false;
  view.onpointerdown = () => { dragged = false; };
  view.onpointermove = event => {
    if (event.buttons !== 1 || event.pointerType !== "mouse") return;
    dragged = true;
    view.scrollBy(-event.movementX, -event.movementY);
  };
  view.onclick = event => {
    const box = sheet.getBoundingClientRect();
    if (!dragged) zoom((event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
  };
  view.onscroll = () => follow(view);
  const {lines, fill} = describe(file);
  fill();
  return [view, element("div", {className: "caption"}, ...lines)];
}

function centre(view, x, y) {
  view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
  view.placed = `${view.scrollLeft},${view.scrollTop}`;
}

function follow(leader) {
  if (leader.placed === `${leader.scrollLeft},${leader.scrollTop}`) return; // it is the one that followed
  const x = (leader.scrollLeft + leader.clientWidth / 2) / leader.scrollWidth;
  const y = (leader.scrollTop + leader.clientHeight / 2) / leader.scrollHeight;
  for (const view of views()) {
    if (view !== leader) centre(view, x, y);
  }
}

function zoom(x = 0.5, y = 0.5) {
  find("#zoom").ariaPressed = dialog.classList.toggle("zoomed");
  for (const view of views()) centre(view, x, y);
}

function mark() {
  find("#mark").ariaPressed = !dialog.classList.toggle("unmarked");
}

find("#zoom").onclick = () => zoom();
find("#mark").onclick = mark;
dialog.onclose = () => {
  if (dialog.open) return; // the event comes late, and another pair is on show by now
  latest = undefined;
  find("#panes").replaceChildren();
};
dialog.onkeydown = event => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = 120;
  const pan = (x, y) => () => views()[0].scrollBy(x * step, y * step);
  const action = {
    z: zoom, d: mark, c: () => dialog.close(),
    ArrowLeft: pan(-1, 0), ArrowRight: pan(1, 0), ArrowUp: pan(0, -1), ArrowDown: pan(0, 1),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
};
