import {useLayoutEffect} from '../ui.js';

/** @type {(node: Node, offset: number) => number} */
const clampOffset = (node, offset) => Math.min(offset, node instanceof Text ? node.length : node.childNodes.length);

/**
 * Restores the focus and the text selection after each render, because the browser drops both from an element that is
 * moved. If the focused element was removed, the container takes the focus.
 * @param {{current: HTMLElement | null}} containerRef
 */
export function usePreservedFocus(containerRef) {
  const container = containerRef.current;
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const hadFocus = container?.contains(focused);
  const selection = /** @type {Selection} */ (getSelection());
  const {anchorNode, anchorOffset, focusNode, focusOffset} = selection;
  const hadSelection = !selection.isCollapsed && container?.contains(anchorNode);

  useLayoutEffect(() => {
    if (hadFocus && document.activeElement !== focused) {
      (focused?.isConnected ? focused : container)?.focus({preventScroll: true});
    }
    if (hadSelection && anchorNode?.isConnected && focusNode?.isConnected) {
      selection.setBaseAndExtent(
        anchorNode,
        clampOffset(anchorNode, anchorOffset),
        focusNode,
        clampOffset(focusNode, focusOffset),
      );
    }
  });
}
