// Print the statements, relations and errors that Argdown's own parser finds in standard input.
import { ArgdownApplication, ModelPlugin, ParserPlugin } from "@argdown/core";
import { readFileSync } from "node:fs";

const application = new ArgdownApplication();
application.addPlugin(new ParserPlugin(), "parse");
application.addPlugin(new ModelPlugin(), "model");
const result = application.run({ input: readFileSync(0, "utf8"), process: ["parse", "model"], throwExceptions: true });
console.log(
  JSON.stringify({
    errors: [...result.lexerErrors, ...result.parserErrors].map((error) => error.message),
    statements: Object.fromEntries(
      Object.entries(result.statements).map(([title, { members }]) => [title, members.find((m) => m.text)?.text]),
    ),
    relations: result.relations.map(({ from, to, relationType }) => [from.title, to.title, relationType]),
  }),
);
