import {useLayoutEffect, useState} from '../ui.js';

/**
 * Returns the width of an element in pixels, or 0 during the first render.
 * @param {{current: HTMLElement | null}} elementRef
 */
export function useWidth(elementRef) {
  const [width, setWidth] = useState(0);

  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (elementRef.current);
    setWidth(element.clientWidth);
    // A render inside the observer's callback could resize the element again in the same frame.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => setWidth(element.clientWidth)));
    observer.observe(element);
    return () => observer.disconnect();
  }, [elementRef]);

  return width;
}
