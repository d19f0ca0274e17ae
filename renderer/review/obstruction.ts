import { type RefObject, useLayoutEffect } from "react";
import type { Obstruction } from "../../app/protocol/bridge.ts";
import { useAppStore } from "../state.ts";

/** Layout positions are fractional, and `scrollWidth` is rounded. */
const TOLERANCE_PX = 1;

/** Returns why the displayed request cannot be read in full. While there is a cause, nothing allows. */
export function useObstruction(): Obstruction | undefined {
  return useAppStore((state) => state.windowObstruction ?? state.layoutObstruction);
}

/** Keeps `layoutObstruction` current for the request text in `scroller`. Main cannot see the page's layout. */
export function useLayoutMonitor(scroller: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    const element = scroller.current!;
    const update = (): void => useAppStore.setState({ layoutObstruction: findLayoutObstruction(element) });
    const observer = new ResizeObserver(update);
    for (const target of [element, ...element.children, document.documentElement]) observer.observe(target);
    const listeners = new AbortController();
    for (const type of ["resize", "scroll"])
      visualViewport!.addEventListener(type, update, { signal: listeners.signal });
    return () => {
      observer.disconnect();
      listeners.abort();
      useAppStore.setState({ layoutObstruction: undefined });
    };
  }, [scroller]);
}

function findLayoutObstruction(scroller: HTMLElement): Obstruction | undefined {
  const { offsetLeft, offsetTop, width, height, scale } = visualViewport!;
  const box = scroller.getBoundingClientRect();
  const overflow = Math.max(
    offsetLeft - box.left,
    offsetTop - box.top,
    box.right - offsetLeft - width,
    box.bottom - offsetTop - height,
    // The buttons stay in the window when the footer does not fit, and then cover the text.
    box.bottom - document.querySelector(".answers > .buttons")!.getBoundingClientRect().top,
    scroller.scrollWidth - scroller.clientWidth,
  );
  if (overflow <= TOLERANCE_PX) return undefined;
  const { clientWidth, clientHeight } = document.documentElement;
  return {
    cause: scale > 1 ? "magnified" : "too-small",
    visibleArea: {
      left: offsetLeft / clientWidth,
      top: offsetTop / clientHeight,
      right: (offsetLeft + width) / clientWidth,
      bottom: (offsetTop + height) / clientHeight,
    },
  };
}
