// The encoding of patches, which docs/protocol.md specifies under "Fields".

import { Reader, type Writer } from "../base/bytes.ts";
import { mapKey } from "./containers.ts";
import { type Codec, isContainer, narrow } from "./field.ts";
import { applyPatch, type EntryEdit, type FieldEdit, type ItemEdit, type Patch } from "./patch.ts";

/** Whether an encoded patch replaces the whole value. */
export function isWhole(codec: Codec<unknown>, bytes: Uint8Array): boolean {
  return !isContainer(codec) || bytes[0] === 0;
}

export function writePatch(out: Writer, codec: Codec<unknown>, patch: Patch): void {
  if ("set" in patch) {
    if (isContainer(codec)) out.uint(0);
    codec.write(out, patch.set);
  } else if (codec.inner) writePatch(out, codec.inner, patch);
  else if ("fields" in patch) {
    const record = narrow(codec, patch.variant)!;
    out.uint(patch.fields.length);
    if (codec.variants) out.uint(codec.variants.findIndex((variant) => variant.codec === record));
    for (const [name, edit] of patch.fields) {
      const index = record.members!.findIndex((member) => member.name === name);
      out.uint(index);
      writePatch(out, record.members![index]!.codec, edit);
    }
  } else if ("entries" in patch) {
    out.uint(patch.entries.length);
    for (const [key, edit] of patch.entries) {
      out.string(key);
      out.u8(edit ? 1 : 0);
      if (edit) writePatch(out, codec.item!, edit);
    }
  } else {
    out.uint(patch.items.length);
    for (const edit of patch.items) {
      out.uint(edit[0]);
      out.uint(edit.length === 2 ? 0 : edit[1] + 1);
      if (edit.length === 2) writePatch(out, codec.item!, edit[1]);
      else codec.write(out, edit[2]);
    }
  }
}

/** Applies a run of encoded patches, as `applyPatch` does. Every value in them is checked, so untrusted bytes are safe. */
export function applyEncoded(value: unknown, codec: Codec<unknown>, bytes: Uint8Array): unknown {
  const from = new Reader(bytes);
  if (!isContainer(codec)) return codec.read(from);
  let result = value;
  do result = applyPatch(result, readPatch(from, codec));
  while (!from.done);
  return result;
}

function readPatch(from: Reader, type: Codec<unknown>): Patch {
  const count = isContainer(type) ? from.uint() : 0;
  if (count === 0) return { set: type.read(from) };
  const codec = type.inner ?? type;
  const readEdits = <Edit>(readEdit: () => Edit): Edit[] => {
    const edits: Edit[] = [];
    while (edits.length < count) edits.push(readEdit());
    return edits;
  };
  if (codec.variants) {
    const variant = codec.variants[from.uint()];
    if (!variant) throw new RangeError("a patch names a variant that does not exist");
    return { fields: readEdits(() => readFieldEdit(from, variant.codec)), variant: { [codec.tag!]: variant.name } };
  }
  if (codec.members) return { fields: readEdits(() => readFieldEdit(from, codec)) };
  if (codec.descriptor.kind === "list") return { items: readEdits(() => readItemEdit(from, codec)) };
  return { entries: readEdits((): EntryEdit => [mapKey.read(from), from.u8() ? readPatch(from, codec.item!) : null]) };
}

function readFieldEdit(from: Reader, { members }: Codec<unknown>): FieldEdit {
  const member = members![from.uint()];
  if (!member) throw new RangeError("a patch names a field that does not exist");
  return [member.name, readPatch(from, member.codec)];
}

function readItemEdit(from: Reader, codec: Codec<unknown>): ItemEdit {
  const [index, kind] = [from.uint(), from.uint()];
  return kind === 0 ? [index, readPatch(from, codec.item!)] : [index, kind - 1, codec.read(from) as unknown[]];
}
