// The build adds this to the hosted pages. Plain HTTP and some private windows allow no service worker: the site works
// there all the same, only not offline.
addEventListener('load', () => {
  const { serviceWorker } = navigator as Partial<Navigator>;
  serviceWorker?.register('service-worker.js').catch(() => undefined);
});
