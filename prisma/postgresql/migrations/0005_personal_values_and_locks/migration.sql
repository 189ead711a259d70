-- AlterTable
ALTER TABLE "EnvValue" ADD COLUMN     "lock" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Server" ADD COLUMN     "logPersonal" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "PersonalValue" (
    "id" TEXT COLLATE "C" NOT NULL,
    "serverId" TEXT COLLATE "C" NOT NULL,
    "userId" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "terms" TEXT COLLATE "C" NOT NULL,
    "termsHash" TEXT COLLATE "C" NOT NULL,
    "sealed" TEXT COLLATE "C" NOT NULL,
    "version" INTEGER NOT NULL DEFAULT 0,
    "renewingUntil" TIMESTAMP(3),
    "refusedAt" TIMESTAMP(3),
    "createdAt" TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "PersonalValue_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "PersonalValue_serverId_idx" ON "PersonalValue"("serverId");

-- CreateIndex
CREATE UNIQUE INDEX "PersonalValue_userId_serverId_name_termsHash_key" ON "PersonalValue"("userId", "serverId", "name", "termsHash");

-- AddForeignKey
ALTER TABLE "PersonalValue" ADD CONSTRAINT "PersonalValue_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "PersonalValue" ADD CONSTRAINT "PersonalValue_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE CASCADE ON UPDATE CASCADE;
