import type { Feature } from '../../catalog/catalog';
import { basicCommands } from './basics';
import { client } from './client';
import { hello } from './hello';

export const connection: Feature = { group: 'connection', commands: [...basicCommands, hello, client] };
