// The URL fragment holds the whole state of a view: #/PAGE[/ID][?PARAMETERS].
import {formatUrl} from './api/client.js';
import {useLayoutEffect, useState} from './ui.js';

/** @import {QueryParameters} from './api/client.js' */
/** @typedef {{page: string, id: string, parameters: URLSearchParams}} Route */

/** @returns {Route} */
function parseRoute() {
  const [, page = '', id = '', query] = location.hash.match(/^#\/?([^/?]*)\/?([^?]*)(.*)$/) ?? [];
  return {page, id, parameters: new URLSearchParams(query)};
}

/** @type {(metricName: string, parameters?: QueryParameters) => string} */
export const formatMetricLink = (metricName, parameters = {}) => formatUrl(`#/metrics/${metricName}`, parameters);

/** @param {string} link */
export function openLink(link) {
  location.hash = link;
}

/**
 * Adds a history entry for the current page with other parameters.
 * @param {QueryParameters} changes null removes a parameter
 */
export function updateParameters(changes) {
  const {parameters} = parseRoute();
  const current = Object.fromEntries([...parameters.keys()].map(name => [name, parameters.getAll(name)]));
  openLink(formatUrl(location.hash.split('?')[0], {...current, ...changes}));
}

/** Returns the current route. A link to another page resets the scroll position, and Back restores it. */
export function useRoute() {
  const [route, setRoute] = useState(parseRoute);

  useLayoutEffect(() => {
    const handleNavigation = () => {
      const next = parseRoute();
      if (next.page !== route.page || next.id !== route.id) {
        if (!history.state?.isVisited) scrollTo(0, 0);
        document.querySelector('main')?.focus({preventScroll: true});
      }
      setRoute(next);
    };
    history.replaceState({isVisited: true}, '');
    addEventListener('popstate', handleNavigation);
    return () => removeEventListener('popstate', handleNavigation);
  }, [route]);

  return route;
}
