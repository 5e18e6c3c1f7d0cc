export { formatDouble, MAX_DOUBLE_TEXT_LENGTH, wholeDouble, writeDouble } from './format-double';
export { formatGeneral } from './format-general';
export * from './long-double';
export { parseDouble, parseDoubleLoosely } from './parse-double';
