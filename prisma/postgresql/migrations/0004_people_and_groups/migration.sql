-- AlterTable
ALTER TABLE "Link" ADD COLUMN     "email" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "Server" ADD COLUMN     "editors" TEXT COLLATE "C",
ADD COLUMN     "groups" TEXT COLLATE "C";

-- AlterTable
ALTER TABLE "User" ADD COLUMN     "groups" TEXT COLLATE "C" NOT NULL DEFAULT '[]',
ADD COLUMN     "suspended" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "vouchedAt" TIMESTAMP(3);
