// Browser.java runs this in the page. It lists the violations of WCAG AA contrast, and the content that is cut off.

const MIN_TEXT_CONTRAST = 4.5;
const MIN_GRAPHIC_CONTRAST = 3;
const TRANSPARENT = 'rgba(0, 0, 0, 0)';

/** @param {string} color an opaque color, as rgb(R, G, B) */
function computeLuminance(color) {
  const channels = color.match(/^rgb\((\d+), (\d+), (\d+)\)$/);
  if (!channels) throw new Error(`The color ${color} is not opaque.`);
  const [red, green, blue] = channels
    .slice(1)
    .map(channel => Number(channel) / 255)
    .map(channel => (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** @type {(element: Element) => string} */
function findBackground(element) {
  const {backgroundColor} = getComputedStyle(element);
  return backgroundColor === TRANSPARENT && element.parentElement
    ? findBackground(element.parentElement)
    : backgroundColor;
}

/** @type {(color: string, backdrop: Element, minContrast: number) => string[]} */
function checkContrast(color, backdrop, minContrast) {
  const luminances = [color, findBackground(backdrop)].map(computeLuminance);
  const contrast = (Math.max(...luminances) + 0.05) / (Math.min(...luminances) + 0.05);
  return contrast < minContrast ? [`${color} has the contrast ${contrast.toFixed(2)}`] : [];
}

/** @param {Element} element */
function checkElement(element) {
  const style = getComputedStyle(element);
  const parent = element.parentElement ?? element;
  const {left, right} = element.getBoundingClientRect();
  const bounds = (parent.closest('.panel') ?? document.documentElement).getBoundingClientRect();
  const hasText = [...element.childNodes].some(node => node instanceof Text && node.data.trim());
  const isClipped = hasText && style.overflowX !== 'visible' && element.scrollWidth > element.clientWidth;
  return [
    ...(hasText
      ? checkContrast(element instanceof SVGElement ? style.fill : style.color, element, MIN_TEXT_CONTRAST)
      : []),
    ...(element.matches('.dot, .bar') ? checkContrast(style.backgroundColor, parent, MIN_GRAPHIC_CONTRAST) : []),
    ...(element.matches('input:not([type=checkbox]), select')
      ? checkContrast(style.borderTopColor, parent, MIN_GRAPHIC_CONTRAST)
      : []),
    ...(style.opacity === '1' ? [] : ['is translucent']),
    ...(isClipped || (right > left && (left < bounds.left - 1 || right > bounds.right + 1)) ? ['is cut off'] : []),
  ].map(defect => `${element.outerHTML.slice(0, 100)}: ${defect}`);
}

// biome-ignore lint/correctness/noUnusedVariables: Browser.java calls it.
function findPageDefects() {
  return [...document.body.querySelectorAll('*')].filter(element => element.checkVisibility()).flatMap(checkElement);
}
