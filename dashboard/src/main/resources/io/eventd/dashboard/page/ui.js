// Preact, with htm's tagged templates instead of JSX. The import map in index.html resolves these names.
import htm from 'htm';
import {h} from 'preact';

export {createContext, render} from 'preact';
export {useContext, useEffect, useLayoutEffect, useRef, useState} from 'preact/hooks';

export const html = htm.bind(h);
