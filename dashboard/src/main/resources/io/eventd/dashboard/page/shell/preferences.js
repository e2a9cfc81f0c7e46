// Settings that belong to the browser and not to a view.
import {html, useLayoutEffect, useState} from '../ui.js';

/**
 * @param {string} key
 * @returns {[string | null, (value: string) => void]}
 */
export function usePreference(key) {
  const [value, setValue] = useState(() => localStorage.getItem(key));
  return [
    value,
    newValue => {
      localStorage.setItem(key, newValue);
      setValue(newValue);
    },
  ];
}

/** The page follows the system's theme until this button is used. */
export function ThemeButton() {
  const [theme, setTheme] = usePreference('theme');

  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme ?? '';
  }, [theme]);

  function toggleTheme() {
    const isDark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    setTheme(isDark ? 'light' : 'dark');
  }

  return html`
    <button type="button" id="theme" class="button" aria-label="Switch between light and dark" title="Light or dark"
      onClick=${toggleTheme}>◐</button>`;
}
