/** Settings hold one byte per character; paths and messages need real text. */
export function nativeText(setting: string): string {
  return Buffer.from(setting, 'latin1').toString();
}

export function settingText(text: string): string {
  return Buffer.from(text).toString('latin1');
}
