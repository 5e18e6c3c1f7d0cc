const count = document.querySelector('#count');
const status = document.querySelector('#counter-status');

function startWorker() {
  const started = new Worker(new URL('./counter-worker.js', import.meta.url), { type: 'module' });
  count.value = '…';
  status.textContent = 'Opening…';
  started.onmessage = ({ data }) => {
    count.value = data.count ?? '–';
    status.textContent = data.error ?? 'Each count is stored before it is shown';
  };
  started.postMessage(0);
  return started;
}

let worker = startWorker();

document.querySelector('#increment').addEventListener('click', () => worker.postMessage(1));
document.querySelector('#kill').addEventListener('click', () => {
  worker.terminate();
  worker = startWorker();
});
