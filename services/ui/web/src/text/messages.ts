import { catalogue } from "./catalogue";
import { en } from "./en";
import { zh } from "./zh";

export const t = catalogue(en, zh);
