import { useState } from 'react';

const root = document.documentElement;

function apply(): void {
  root.lang = localStorage.getItem('language') ?? (navigator.language.startsWith('zh') ? 'zh-CN' : 'en');
  root.dataset.theme = localStorage.getItem('theme') ?? 'system';
}
apply();

/** The language and the theme. They are kept on the document, where `t` and the styles read them. */
export function usePreferences() {
  const [, setChoice] = useState('');
  function choose(name: 'language' | 'theme', value: string): void {
    localStorage.setItem(name, value);
    apply();
    setChoice(value);
  }
  return { language: root.lang, theme: root.dataset.theme, choose };
}
