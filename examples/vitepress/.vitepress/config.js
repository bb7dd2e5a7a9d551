export default {
  title: 'A live figure',
  vue: { template: { compilerOptions: { isCustomElement: (tag) => tag.startsWith('conjoin-') } } },
  // The development server's pre-bundling would part the widget from its files.
  vite: { optimizeDeps: { exclude: ['conjoin'] } },
};
