import { t } from "../text/messages";

export const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** The server's limit for one message. */
const mostMiB = 10;

function dataURL(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(t.notImage(file.name)));
    reader.readAsDataURL(file);
  });
}

/** Reads files as data URLs, if they can join those that a message has already. */
export async function readImages(files: File[], beside: string[]): Promise<string[]> {
  const other = files.find((file) => !imageTypes.includes(file.type));
  if (other) throw new Error(t.notImage(other.name));
  const sizes = [...files.map((file) => file.size), ...beside.map((url) => url.length * 0.75)];
  if (sizes.reduce((sum, size) => sum + size, 0) > mostMiB << 20) throw new Error(t.imagesTooLarge(mostMiB));
  return Promise.all(files.map(dataURL));
}
