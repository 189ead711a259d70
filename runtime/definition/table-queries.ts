import type { Dialect } from "./database-url";

/** A table or a view, as TABLE_QUERIES gives it. */
export interface DatabaseTable {
  /** As a query must write it: quoted where needed, and with its schema unless that is the default. */
  name: string;
  comment: string | null;
  columns: { name: string; type: string; key?: true; references?: string; comment?: string; choices?: string[] }[];
}

/** One row for each table that the connection's user can read. The studio browses by these, and a schema resource serves them. */
export const TABLE_QUERIES: Record<Dialect, string> = {
  postgres: `select t.oid::regclass::text as name,
  obj_description(t.oid, 'pg_class') as comment,
  json_strip_nulls(json_agg(json_build_object(
    'name', c.attname,
    'type', format_type(c.atttypid, c.atttypmod),
    'key', (select true from pg_index k
      where k.indrelid = t.oid and k.indisprimary and c.attnum = any(k.indkey)),
    'references', (select min(f.confrelid::regclass::text) from pg_constraint f
      where f.conrelid = t.oid and f.contype = 'f' and c.attnum = any(f.conkey)),
    'choices', (select json_agg(e.enumlabel order by e.enumsortorder) from pg_enum e where e.enumtypid = c.atttypid),
    'comment', col_description(t.oid, c.attnum)
  ) order by c.attnum)) as columns
from pg_class t
join pg_namespace s on s.oid = t.relnamespace
join pg_attribute c on c.attrelid = t.oid and c.attnum > 0 and not c.attisdropped
where t.relkind in ('r', 'p', 'v', 'm', 'f') and not t.relispartition
  and s.nspname !~ '^(pg_|information_schema$)'
  and has_schema_privilege(s.oid, 'usage') and has_column_privilege(t.oid, c.attnum, 'select')
group by t.oid
order by 1`,
  mysql: `select concat('\`', replace(t.table_name, '\`', '\`\`'), '\`') as name,
  nullif(max(t.table_comment), '') as comment,
  json_merge_preserve('[]', concat('[', group_concat(json_merge_patch('{}', json_object(
    'name', c.column_name,
    'type', cast(c.column_type as char),
    'references', f.target,
    'comment', nullif(cast(c.column_comment as char), '')
  ), if(c.column_key = 'PRI', '{"key": true}', '{}')) order by c.ordinal_position), ']')) as columns
from information_schema.tables t
join information_schema.columns c on c.table_schema = database() and c.table_name = t.table_name
left join (
  select table_name, column_name, min(referenced_table_name) as target
  from information_schema.key_column_usage
  where table_schema = database() group by table_name, column_name
) f on f.table_name = c.table_name and f.column_name = c.column_name
where t.table_schema = database()
group by t.table_name
order by 1`,
};
