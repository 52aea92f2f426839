// Stands in for `import.meta.url` where ES modules are bundled as CommonJS.
import { pathToFileURL } from 'node:url';

export const importMetaUrl = /* @__PURE__ */ pathToFileURL(__filename).href;
