import {html} from '../ui.js';

/**
 * Omits the entries that have no description.
 * @param {{entries: [term: string, description: unknown][]}} props
 */
export const DescriptionList = ({entries}) => html`
  <dl class="description-list">
    ${entries.map(([term, description]) => description && html`<div><dt>${term}</dt><dd>${description}</dd></div>`)}
  </dl>`;
