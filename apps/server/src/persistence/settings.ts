export { dir } from '@russet/storage';
