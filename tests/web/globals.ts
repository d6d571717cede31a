// What the dashboard's scripts take from outside. `make lint-web` makes build/api.ts from data/openapi.yaml.
type Schemas = import("../../build/api").components["schemas"];
type Api<Name extends keyof Schemas> = Schemas[Name];

interface Children extends Array<Child> {}

declare const Chart: typeof import("chart.js").Chart;
declare var shakedownSite: { time: string; views: string[] } | undefined;
