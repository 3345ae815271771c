/** A text in English and in Chinese. Both stand where the text is used, so neither can be left out. */
export type Words = readonly [english: string, chinese: string];

export function isChinese(): boolean {
  return document.documentElement.lang === 'zh-CN';
}

export function t(...[english, chinese]: Words): string {
  return isChinese() ? chinese : english;
}
