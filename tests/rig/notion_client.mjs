// Drives the fake Notion with the official client, and prints what it saw as JSON.
// Usage: node notion_client.mjs URL TOKEN PAGE
import { createRequire } from "node:module";

const sdk = createRequire(new URL("../../.cache/notion/", import.meta.url))("@notionhq/client");
const [baseUrl, auth, page] = process.argv.slice(2);
if (!page || new URL(baseUrl).hostname !== "127.0.0.1") throw new Error("Give a URL on 127.0.0.1, a token and a page.");

const connect = (options) => new sdk.Client({ baseUrl, auth, notionVersion: "2026-03-11", logger() {}, ...options });
const notion = connect();
const text = (...parts) => parts.map((content) => ({ text: { content } }));
const content = (row) => row.properties.Content.title.map((segment) => segment.plain_text).join("");
const refusal = (call) =>
  call.then(
    () => null,
    (error) => [error.name, error.status, error.code],
  );

async function createDatabase(title, properties) {
  const parent = { type: "page_id", page_id: page };
  const { id } = await notion.databases.create({ parent, title: text(title), initial_data_source: { properties } });
  return notion.databases.retrieve({ database_id: id });
}

const projects = (await createDatabase("Projects", { Name: { title: {} } })).data_sources[0].id;
const database = await createDatabase("Agent Memory", {
  Content: { title: {} },
  Type: { select: { options: [{ name: "fact" }] } },
  Project: { relation: { data_source_id: projects, single_property: {} } },
  Source: { rich_text: {} },
  ExpiresAt: { date: {} },
});
const memory = { data_source_id: database.data_sources[0].id };
const shop = await notion.pages.create({
  parent: { data_source_id: projects },
  properties: { Name: { title: text("shop") } },
});

const rows = [];
for (let number = 0; number < 7; number++) {
  const properties = {
    Content: { title: text("row ", String(number)) },
    Type: { select: { name: number % 2 ? "decision" : "fact" } },
    Project: { relation: [{ id: shop.id }] },
    ExpiresAt: { date: { start: "2026-12-25" } },
  };
  rows.push(await notion.pages.create({ parent: memory, properties }));
}

const query = async (options) =>
  (await sdk.collectPaginatedAPI(notion.dataSources.query, { ...memory, page_size: 2, ...options })).map(content).sort();
const seen = { decisions: await query({ filter: { property: "Type", select: { equals: "decision" } } }) };

await notion.pages.update({ page_id: rows[0].id, properties: { Content: { title: text("edited") } } });
await notion.pages.update({ page_id: rows[1].id, in_trash: true });
const source = await notion.dataSources.update({ ...memory, properties: { Source: { name: "Origin" } } });
const blocks = await sdk.collectPaginatedAPI(notion.blocks.children.list, { block_id: page, page_size: 1 });

Object.assign(seen, {
  trashed: (await notion.pages.retrieve({ page_id: rows[1].id })).in_trash,
  capped: await query(),
  all: (await sdk.collectAllDataSourceRows(notion, { ...memory, page_size: 2 })).map(content).sort(),
  properties: Object.keys(source.properties),
  databases: blocks.map((block) => block.child_database.title),
  full: [sdk.isFullDatabase(database), sdk.isFullDataSource(source), sdk.isFullPage(shop), sdk.isFullBlock(blocks[0])],
  errors: {
    token: await refusal(connect({ auth: "wrong" }).pages.retrieve({ page_id: page })),
    missing: await refusal(notion.databases.retrieve({ database_id: memory.data_source_id })),
    trashed: await refusal(notion.pages.update({ page_id: rows[1].id, properties: { Type: { select: null } } })),
    html: await refusal(notion.dataSources.retrieve(memory)),
  },
  committed: await notion.pages
    .create({ parent: memory, properties: { Content: { title: text("saved") } } })
    .catch((error) => error.additional_data.committed_resource_id),
});
console.log(JSON.stringify(seen));
