// Loading this keeps every ioredis client of the process in the process, with no mock.

import { redirectEveryCopy } from './every-copy';

redirectEveryCopy(() => true);
