-- CreateTable
CREATE TABLE "StoreEntry" (
    "serverId" TEXT NOT NULL,
    "side" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "version" TEXT NOT NULL,
    "bytes" INTEGER NOT NULL,
    "expiresAt" DATETIME,
    "value" TEXT NOT NULL,

    PRIMARY KEY ("serverId", "side", "key"),
    CONSTRAINT "StoreEntry_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "StoreEntry_serverId_side_expiresAt_bytes_idx" ON "StoreEntry"("serverId", "side", "expiresAt", "bytes");
