import {parseJson} from './json.js';

/** @typedef {Record<string, string | number | string[] | null | undefined>} QueryParameters */

const REQUEST_TIMEOUT_MILLIS = 15_000;

export const UNREACHABLE_MESSAGE = 'The dashboard’s server does not respond.';

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} [statusCode] undefined if there was no response from the API
   */
  constructor(message, statusCode) {
    super(message);
    this.statusCode = statusCode;
  }
}

/**
 * Appends a query to `path`. An array repeats its parameter, and null omits it.
 * @param {string} path
 * @param {QueryParameters} parameters
 */
export function formatUrl(path, parameters) {
  const query = new URLSearchParams(
    Object.entries(parameters).flatMap(([name, values]) => [values ?? []].flat().map(value => [name, String(value)])),
  );
  return query.size > 0 ? `${path}?${query}` : path;
}

/** @type {(metricName: string, resource: 'table' | 'series' | 'groups', parameters: QueryParameters) => string} */
export const formatMetricUrl = (metricName, resource, parameters) =>
  formatUrl(`api/metrics/${encodeURIComponent(metricName)}/${resource}`, parameters);

/**
 * @param {string} url
 * @param {RequestInit} [options]
 * @throws {ApiError}
 */
export async function fetchJson(url, options) {
  let response;
  let body;
  try {
    response = await fetch(url, {...options, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MILLIS)});
    body = parseJson((await response.text()) || 'null');
  } catch {
    throw new ApiError(UNREACHABLE_MESSAGE);
  }
  if (!response.ok) throw new ApiError(body?.error ?? UNREACHABLE_MESSAGE, response.status);
  return body;
}
