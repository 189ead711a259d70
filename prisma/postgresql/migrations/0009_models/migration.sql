-- CreateTable
CREATE TABLE "Provider" (
    "name" TEXT COLLATE "C" NOT NULL,
    "kind" TEXT COLLATE "C" NOT NULL,
    "baseUrl" TEXT COLLATE "C",
    "models" TEXT COLLATE "C" NOT NULL,
    "sealed" TEXT COLLATE "C",

    CONSTRAINT "Provider_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "EvalRun" (
    "serverId" TEXT COLLATE "C" NOT NULL,
    "body" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "EvalRun_pkey" PRIMARY KEY ("serverId")
);

-- AddForeignKey
ALTER TABLE "EvalRun" ADD CONSTRAINT "EvalRun_serverId_fkey" FOREIGN KEY ("serverId") REFERENCES "Server"("id") ON DELETE CASCADE ON UPDATE CASCADE;
