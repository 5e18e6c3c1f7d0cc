import { type Feature, SettingError, type SettingType, setting, TEXT } from '@russet/keyspace';

export const dir = setting({
  name: 'dir',
  type: TEXT,
  default: '',
  access: 'protected',
  summary: 'The folder for data files.',
});

const NO_SAVE_POINTS: SettingType<string> = {
  parse(text) {
    if (text !== '') throw new SettingError('this server does not save to disk');
    return text;
  },
  format: (text) => text,
};

const save = setting({
  name: 'save',
  type: NO_SAVE_POINTS,
  default: '',
  multiword: true,
  summary: 'When to save.',
});

export const persistence: Feature = { group: 'server', settings: [dir, save] };
