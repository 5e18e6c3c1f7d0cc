export { nativeText, settingText } from '@russet/storage';
