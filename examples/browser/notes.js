import { openEngine } from 'russet';

const form = document.querySelector('form');
const list = document.querySelector('#notes');
const status = document.querySelector('#notes-status');

function report(error) {
  status.textContent = error.message;
}

function show(db) {
  const notes = db.call('LRANGE', 'notes', 0, -1);
  list.replaceChildren(
    ...notes.map((note) => Object.assign(document.createElement('li'), { textContent: note })),
  );
}

async function add(db) {
  db.call('RPUSH', 'notes', form.note.value);
  form.reset();
  show(db);
  status.textContent = 'Saving…';
  await db.flush();
  status.textContent = 'Saved';
}

openEngine({ dir: 'notes' }).then((db) => {
  show(db);
  status.textContent = 'Ready';
  form.add.disabled = false;
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    add(db).catch(report);
  });
}, report);
