-- AlterTable
ALTER TABLE "AuditEntry" ADD COLUMN "actorEmail" TEXT;

-- AlterTable
ALTER TABLE "Server" ADD COLUMN "formerMembers" TEXT;

-- Earlier entries get the email of each actor who still has an account.
UPDATE "AuditEntry" SET "actorEmail" = (SELECT "email" FROM "User" WHERE "User"."id" = "AuditEntry"."actorId");
