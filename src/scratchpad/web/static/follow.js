// Follow mode: the end of the page stays in view until the reader scrolls up.

import { setOptions } from "./pages.js";

export function start(button) {
  const isOn = () => button.ariaPressed === "true";
  const gap = () => document.documentElement.scrollHeight - innerHeight - scrollY;
  let lastY = scrollY;

  function keepUp() {
    if (!isOn()) return;
    scrollTo(0, document.documentElement.scrollHeight);
    lastY = scrollY;
  }

  function turn(on) {
    button.ariaPressed = on;
    setOptions({ follow: on && "1" });
    keepUp();
  }

  button.addEventListener("click", () => turn(!isOn()));
  new ResizeObserver(keepUp).observe(document.body);
  addEventListener("scroll", () => isOn() && scrollY < lastY && gap() > 40 && turn(false), { passive: true });
  turn(new URLSearchParams(location.search).has("follow"));
}
