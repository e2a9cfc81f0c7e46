import {useEffect, useState} from '../ui.js';
import {fetchJson} from './client.js';

/** @import {ApiError} from './client.js' */

/**
 * @template T
 * @typedef {{data?: T, error?: ApiError, isLoading: boolean}} Resource
 */

const REFRESH_INTERVAL_MILLIS = 2000;

/**
 * Polls `url`, one request at a time, while the tab is visible. After `url` changes, the previous data remains until
 * the first response, so that the layout and the focus are kept. It remains beside an error only if it is from `url`.
 * @template T
 * @param {string | null} url null requests nothing
 * @param {{isConstant?: boolean, intervalMillis?: number}} [options] a constant resource is requested until the first
 *   success
 * @returns {Resource<T>}
 */
export function useResource(url, {isConstant = false, intervalMillis = REFRESH_INTERVAL_MILLIS} = {}) {
  const [result, setResult] = useState(/** @type {{url?: string, data?: T, error?: ApiError}} */ ({}));

  useEffect(() => {
    if (url === null) return setResult({});
    let isActive = true;
    /** @type {T | undefined} */
    let data;
    const refresh = async () => {
      if (!isActive) return;
      let error;
      try {
        data = await fetchJson(url);
      } catch (failure) {
        error = /** @type {ApiError} */ (failure);
      }
      if (!isActive) return;
      setResult({url, data, error});
      // Browsers suspend animation frames in hidden tabs.
      if (error || !isConstant) setTimeout(() => requestAnimationFrame(refresh), intervalMillis);
    };
    refresh();
    return () => {
      isActive = false;
    };
  }, [url, isConstant, intervalMillis]);

  return url === null ? {isLoading: false} : {data: result.data, error: result.error, isLoading: result.url !== url};
}
