// Selects the groups that a metric's page compares.
import {GroupSearch} from '../components/group-search.js';
import {formatMetricLink, updateParameters} from '../route.js';
import {html} from '../ui.js';
import {MAX_COMPARED_GROUPS} from './view.js';

/** @import {Group, Metric} from '../api/types.js' */
/** @import {View} from './view.js' */

/**
 * Adding a group beyond the limit removes the first one.
 * @type {(view: View, dimensionValue: string, isSelected: boolean) => void}
 */
function setGroupSelected({groups}, dimensionValue, isSelected) {
  const others = groups.filter(group => group !== dimensionValue);
  const selected = isSelected ? [...others, dimensionValue].slice(-MAX_COMPARED_GROUPS) : others;
  updateParameters({group: selected, 'history-offset': null});
}

/** @param {{metric: Metric, view: View}} props */
export const GroupSelection = ({metric, view}) => html`
  <${GroupSearch} metric=${metric} window=${view.window} placeholder="Find or compare ${metric.by.join(' · ')}"
    onSelect=${(/** @type {string} */ group) => setGroupSelected(view, group, true)}
    onSearch=${(/** @type {string} */ search) => updateParameters({search, offset: null})} />`;

/** @param {{metric: Metric, view: View, group: Group}} props */
export function GroupCheckbox({metric, view, group: {dimensionValue, label}}) {
  const isSelected = view.groups.includes(dimensionValue);
  return html`
    <span class="group-link">
      <input type="checkbox" aria-label="Compare ${label}" checked=${isSelected}
        disabled=${!isSelected && view.groups.length === MAX_COMPARED_GROUPS}
        onChange=${() => setGroupSelected(view, dimensionValue, !isSelected)} />
      <a href=${formatMetricLink(metric.name, {group: dimensionValue, window: view.window})}><bdi>${label}</bdi></a>
    </span>`;
}
