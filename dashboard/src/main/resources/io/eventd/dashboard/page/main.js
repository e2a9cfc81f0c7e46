import {App} from './shell/app.js';
import {html, render} from './ui.js';

render(html`<${App} />`, document.body);
