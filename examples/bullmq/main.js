import { once } from 'node:events';
import { startReminders } from './reminders.js';

const reminders = startReminders(({ to, text }) => console.log(`To ${to}: ${text}`));
await Promise.all([
  once(reminders.worker, 'completed'),
  reminders.remind('ann', 'The kettle has boiled', 500),
]);
await reminders.close();
