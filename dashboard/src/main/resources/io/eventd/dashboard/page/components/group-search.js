import {formatMetricUrl} from '../api/client.js';
import {useResource} from '../api/use-resource.js';
import {formatCount} from '../format/numbers.js';
import {html, useEffect, useState} from '../ui.js';

/** @import {Metric, Suggestions} from '../api/types.js' */
/** @import {Resource} from '../api/use-resource.js' */

const DEBOUNCE_MILLIS = 150;
const MAX_SUGGESTIONS = 8;

/**
 * A combobox that suggests groups. Enter without an active suggestion searches for the text.
 * @param {object} props
 * @param {Metric} props.metric
 * @param {string | null} [props.window] the window to search
 * @param {string} props.placeholder
 * @param {(dimensionValue: string) => void} props.onSelect
 * @param {(text: string) => void} props.onSearch
 */
export function GroupSearch({metric, window, placeholder, onSelect, onSearch}) {
  const [text, setText] = useState('');
  const [search, setSearch] = useState('');
  const [hasFocus, setHasFocus] = useState(false);
  const [activeIndex, setActiveIndex] = useState(-1);
  const url = formatMetricUrl(metric.name, 'groups', {search, window, limit: MAX_SUGGESTIONS});
  /** @type {Resource<Suggestions>} */
  const {data, error} = useResource(search && hasFocus ? url : null, {isConstant: true});

  useEffect(() => {
    const timerId = setTimeout(() => setSearch(text.trim()), DEBOUNCE_MILLIS);
    return () => clearTimeout(timerId);
  }, [text]);

  const options = (data?.groups ?? []).map(group => ({label: group.label, run: () => onSelect(group.dimensionValue)}));
  if (data && data.total > options.length) {
    // The suggestions come from several windows, so the table may have fewer groups.
    const scope = metric.shape === 'windows' ? ' in recent windows' : '';
    const label = `Filter the table (${formatCount(data.total, 'group')} match${scope})`;
    options.push({label, run: () => onSearch(search)});
  }
  const isOpen = text !== '' && Boolean(data ?? error);
  const listId = `suggestions-${metric.name}`;

  /** @param {string} value */
  function changeText(value) {
    setText(value);
    setActiveIndex(-1);
  }

  /** @param {number} index */
  function chooseOption(index) {
    if (options[index]) options[index].run();
    else onSearch(text.trim());
    changeText('');
  }

  /** @param {KeyboardEvent} event */
  function handleKey(event) {
    if (event.key === 'ArrowDown') setActiveIndex(Math.min(options.length - 1, activeIndex + 1));
    else if (event.key === 'ArrowUp') setActiveIndex(Math.max(-1, activeIndex - 1));
    else if (event.key === 'Escape') changeText('');
    else if (event.key === 'Enter' && text.trim() && !event.isComposing) chooseOption(activeIndex);
    else return;
    event.preventDefault();
  }

  return html`
    <div class="group-search">
      <input type="text" role="combobox" autocomplete="off" spellcheck=${false} placeholder=${placeholder} value=${text}
        aria-label="Find a group of ${metric.name}" aria-autocomplete="list" aria-expanded=${isOpen}
        aria-controls=${listId} aria-activedescendant=${activeIndex < 0 ? undefined : `${listId}-${activeIndex}`}
        onInput=${(/** @type {{target: HTMLInputElement}} */ event) => changeText(event.target.value)}
        onKeyDown=${handleKey} onFocus=${() => setHasFocus(true)} onBlur=${() => setHasFocus(false)} />
      <ul id=${listId} role="listbox" hidden=${!isOpen}
        onMouseDown=${(/** @type {Event} */ event) => event.preventDefault()}>
        ${options.map(
          ({label}, index) => html`
            <li id="${listId}-${index}" role="option" aria-selected=${index === activeIndex}
              onClick=${() => chooseOption(index)}><bdi>${label}</bdi></li>`,
        )}
        ${options.length === 0 && html`<li class="faint" role="status">${error?.message ?? 'No group matches.'}</li>`}
      </ul>
    </div>`;
}
