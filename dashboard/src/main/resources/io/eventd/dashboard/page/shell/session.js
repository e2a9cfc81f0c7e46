import {fetchJson} from '../api/client.js';
import {useResource} from '../api/use-resource.js';
import {Button} from '../components/controls.js';
import {html, useEffect, useRef, useState} from '../ui.js';

/** @import {ApiError} from '../api/client.js' */
/** @import {Resource} from '../api/use-resource.js' */

const SESSION_URL = 'api/session';

/** @param {{problem: string | null, onSignIn: () => void}} props */
export function SignInForm({problem, onSignIn}) {
  const inputRef = useRef(/** @type {HTMLInputElement | null} */ (null));
  const [error, setError] = useState(problem);

  useEffect(() => inputRef.current?.focus(), []);

  /** @param {Event} event */
  async function submitToken(event) {
    event.preventDefault();
    const body = JSON.stringify({token: inputRef.current?.value});
    try {
      await fetchJson(SESSION_URL, {method: 'POST', headers: {'Content-Type': 'application/json'}, body});
      onSignIn();
    } catch (failure) {
      const {statusCode, message} = /** @type {ApiError} */ (failure);
      setError(statusCode === 401 ? 'The token is not correct.' : message);
      inputRef.current?.select();
    }
  }

  return html`
    <form class="panel sign-in" onSubmit=${submitToken}>
      <h2>Sign in</h2>
      <p class="faint">This dashboard needs the token that its server has in <code>EVENTD_TOKEN</code>.</p>
      <label class="field">Token<input type="password" autocomplete="current-password" required ref=${inputRef} /></label>
      ${error && html`<p class="notice bad" role="alert">${error}</p>`}
      <button class="button primary">Sign in</button>
    </form>`;
}

/** @param {{onSignOut: () => void}} props */
export function SignOutButton({onSignOut}) {
  /** @type {Resource<{tokenRequired: boolean}>} */
  const {data} = useResource(SESSION_URL, {isConstant: true});
  const deleteSession = () => fetchJson(SESSION_URL, {method: 'DELETE'}).finally(onSignOut);
  return data?.tokenRequired && html`<${Button} onClick=${deleteSession}>Sign out<//>`;
}
