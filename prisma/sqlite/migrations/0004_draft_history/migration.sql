-- CreateTable
CREATE TABLE "DraftUndo" (
    "serverId" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "rowId" TEXT NOT NULL,
    "at" DATETIME NOT NULL,
    "kind" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "bytes" INTEGER NOT NULL,
    "body" TEXT,

    PRIMARY KEY ("serverId", "revision", "rowId"),
    CONSTRAINT "DraftUndo_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);
