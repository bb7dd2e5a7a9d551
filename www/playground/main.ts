import '../widget/index.ts';

const sampler = document.querySelector('conjoin-sampler');
const backend = document.querySelector('output');

if (sampler && backend) {
  sampler.setAttribute('backend', new URLSearchParams(location.search).get('backend') ?? 'auto');
  sampler.addEventListener('progress', () => (backend.value = sampler.report?.backend ?? ''));
}
