minute: 1798285980
folders: [origin.git/objects/info, origin.git/objects/pack, origin.git/refs/tags, server/.git/objects/info, server/.git/objects/pack,
  server/.git/refs/tags, server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/.git/refs, server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/.git/refs,
  server/.shakedown/pulls/base-c1360b57d1b1901885c36dc77d43e90910489c73/.git/refs, server/.shakedown/runs/1/2/shared, server/.shakedown/runs/1/3/attempt-1/host-0,
  server/.shakedown/runs/1/3/attempt-1/host-1, server/.shakedown/runs/1/3/attempt-2/host-0, server/.shakedown/runs/1/3/attempt-2/host-1,
  server/.shakedown/runs/1/3/shared, server/.shakedown/runs/10/17/attempt-1/host-0, server/.shakedown/runs/10/17/shared, server/.shakedown/runs/11/against/tree/.git/refs,
  server/.shakedown/runs/12/19/attempt-1/host-0, server/.shakedown/runs/12/20/attempt-1/host-0, server/.shakedown/runs/12/20/shared,
  server/.shakedown/runs/12/21/attempt-1/host-0, server/.shakedown/runs/12/21/shared, server/.shakedown/runs/4/against/tree/.git/refs,
  server/.shakedown/runs/5/11/attempt-1/host-0, server/.shakedown/runs/6/13/attempt-1/host-0, server/.shakedown/runs/6/13/shared,
  server/.shakedown/runs/7/14/attempt-1/host-0, server/.shakedown/runs/7/14/shared, server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/.git/refs]
links: {server/.shakedown/runs/12/21/attempt-1/host-0.pid: '28842'}
files:
  origin.git/HEAD: |
    ref: refs/heads/main
  origin.git/config: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = true\n"
  origin.git/objects/06/9b3129ace1b903c26c45aac70d7c63d5769f41: !!binary |
    eAF9jjEOwjAQBKnzitM9gOAUiML2Xy7xgU5yQMpeeD8YUqRKN1ppRzPW10jhejtFVzhWc80/nARK
    UxXgKbMmFqYNSgGTWxsv58B97o4Pxd5WdPcZOMe7WF0XpVkBeTQ/oItToJRo+Epj34JaxYb/tu4D
    dLA6aQ==
  origin.git/objects/0c/686e23b240421cc91ec8529ff98fc132f5a0d0: &id001 !!binary |
    eAErKUpNVTAyNWUwNDAwMzFRSM5ITc7WK85gaHmTzOUhu9+a5YDK5o0Of6LLOw+XQ9Vk5OekgJTk
    TX3h3HVhQ6pilcpMKdNbTeH8BllQJVmleZklehW5OQxssw011zzcyXwox3XVcd6a5Ktl8x2hivLy
    S1KLGZTWfD97TdDQS3imj5fbnwJOftstPFAFxRmJ2akp+eV5epWJQKPWpLDdPnuv4mmLysyygwsm
    bF3Rxh0FU1mSWqCXkZPPkHbk3OXwJZI3215wdc4+eOVR2ub516FqSooSM/NA7m7alMF74w+Dv/0V
    gX1dj/XP8bL/2wMAXSlndQ==
  origin.git/objects/13/3132cc2ccfd49ee689f8a477590ce6d8b13560: !!binary |
    eAFLyslPUjBlKE/MLCkGABnwBB0=
  origin.git/objects/14/eb215b60e87f1431ec83edba053b3bdb4f0373: !!binary |
    eAFLyslPUjBnSC4tUchPSwMAIjUEng==
  origin.git/objects/1b/b60070f269ccbd1563f8343c4b596faf3c7b58: &id002 !!binary |
    eAErKUpNVTAyMmIwNDAwMzFRSM5ITc7WK85gaHmTzOUhu9+a5YDK5o0Of6LLOw+XQ9Vk5OekgJTk
    TX3h3HVhQ6pilcpMKdNbTeH8BllQJVmleZklehW5OQxssw011zzcyXwox3XVcd6a5Ktl8x2hiooz
    ErNTU/LL8/QqE4Eq16Sw3T57r+Jpi8rMsoMLJmxd0cYdBVNZklqgl5GTz5B25Nzl8CWSN9tecHXO
    PnjlUdrm+dehakqKEjPzQM5q2pTBe+MPg7/9FYF9XY/1z/Gy/9sDAPoeW/o=
  origin.git/objects/22/acf7cdd611314a13994c4a46fc70090f3db40c: !!binary |
    eAFLyslPUjBjKEktLklNAQAehwR/
  origin.git/objects/5e/c0cb7cc4c7c70b704466deef6b23aac2b01e49: !!binary |
    eAGVjksKwkAQBV3PKWYvSM+3u0FEjzLpdBLBfBhH8PhGb+Bb1KYoeLLO871ZD+HQqqpVLIQJHJaS
    c1KWTiGyz2EAHJJXR8SRwJmtVF2aFRcydAl71zmG3SYJuRfEPgZlYAeRWDCY8mrTWm3TZ7PnL6/6
    LvP20NNax4t1yOQpgyd7hH1Gfsea/pGYm5WpLKOaD8CcPaE=
  origin.git/objects/64/a6cb818891ac5b0049b43fc7115a09778c0555: &id003 !!binary |
    eAGVjksKAjEQBV3nFNkL0ul8G0T0KJlOZ0ZwPsQIHt/RG/gWtSgoeLzO871rBHvoTUQDhxQE7YAO
    HBpmMsLJI9VKqbKxWH2GAmrLTZaudxNg8LGYwRCYlDzbUDjG4qwQkAGXiKNV+dWntekuz67PX17l
    neftIae1jRdtIiVMATDqI+xT/DvW5Y9E3TRPeRlFfQAHvT4Z
  origin.git/objects/66/c4ced357a419d986e80a899bc1d4e266b39fd7: &id004 !!binary |
    eAFFjEELgjAYhjvvV3x4chBlGd12DLqUIF4iQj7zEyabG3OWIv731qWu7/M+T6VMBbtjsjorczH1
    oAha6cvek2Wna5HfQKPsYGYAIwho0v398ACLDjV5cnHCA8mzrIDpj3vZUTzyNYQP1uhRzMaWXVBE
    FOrxt863b3xRBL0Z3JPKRqoAtalJbez0m1UoiXRhC/sAvgw3Ew==
  origin.git/objects/6e/95e8438ad0b065217a24991a35da82570f306a: !!binary |
    eAElyr0KgzAYhWHnXMUpuvqTuauDg9Cxgzgk7SkJxET4UipI713E7X3hsSFZaK2L8tZaH1trxKkS
    T+Oz4Od8ILIjPleYjOEx9ohmoYCblyyN4sslfFd18WlCTVT7Ces/5vmOd4IEckXX6PMi1QHu1SWZ
  origin.git/objects/82/b2680dd8fc004f3fd410be8ae32fce0d07febc: &id005 !!binary |
    eAF1kFFLwzAUhX3Or7jGPbRsazIRBWcH4gqCsA274WNpk5RG097SZCKyH782e3B78CVwDud8nJvC
    YAF3/P7q5poVumFFbisyPFChkVEv6i+pO5i2QEfp6/Nbslx/rLL1brvZbVllkBLRgnWqjXrxT4bV
    KPdGZZzzWfSpXebzot1neelUl2HrdK1/c6exsZH7cZSUurMuHgUidxfQfsJ7smQDgMLtgkn1zZq9
    MXA4gBIVAg9JiR0EwRCBGDxo7hfCE/xdkG6TTXryx+MwnINEAicEFVi3Rjklfe0RRgNrAlYJbKTt
    9VDO0uRlvVqmEzBoBzMIZpzD1HfCkBKJjSJ+kxXYqfjhJM6/0Y+gsLjwzi4kRyvGgTk=
  origin.git/objects/84/ec630a481dbf3b04c024b3b140fc5b7789c377: !!binary |
    eAFLyslPUjA3ZlBW1E/KzNNPSizO4EpNzshXUPLNTynNSfXLL3HLL81LcS0qyi+yUvDLV8gFiyvk
    JeampiioZ6cW5aXmFKsrcaVWZJYoGHIBAD49GrA=
  origin.git/objects/8d/fc1da4bb3fc9bd31a2d91c5af572ff228561bb: &id006 !!binary |
    eAFFjM0KgkAURlvPU1xcjRD9aLSbZdCmBHETEXLVK0yM3kHHUsR3b9rU9jvfOYXhAvbHaHU2fOFq
    MARP7fLekRWna5beoEHdwiwARlBQx9H98ACLHTbkqJO70JM0STKY/rjkXrckx3AN/oUVOlQz27z1
    kgp8X3774faNLwqg56ErKa+18bDhiszGTr/Z+JKKF7GIDzfiN+c=
  origin.git/objects/9d/745239f6c9b4563659bcde2b835f1acaecaa66: !!binary |
    eAGVjUEKAjEMAD33FbkLkqaNm4KI+5Ra465g7VIj+PxVf+Ac5jZMabXeDDzzxroqpMu1iGJA8RwT
    xxgphrN6wsIhSxblgQjF5ZfNrYPp0+Dw9UnfuS533bU+HcEPSUj2SARb/ODKb2T6R+JGKHN+TOpW
    +74wnA==
  origin.git/objects/9d/fc8e030815495444243be120c53a8a8e572208: &id007 !!binary |
    eAErKUpNVTAyMmIwNDAwMzFRSM5ITc7WK85gaHmTzOUhu9+a5YDK5o0Of6LLOw+XQ9Vk5OekgJTk
    TX3h3HVhQ6pilcpMKdNbTeH8BllQJVmleZklehW5OQxssw011zzcyXwox3XVcd6a5Ktl8x2hiooz
    ErNTU/LL8/QqE4Eq16Sw3T57r+Jpi8rMsoMLJmxd0cYdBVNZklqgl5GTz9D7R3bJbvuTew0X3ZSJ
    +lr0X6k1cTdUTUlRYmYeyFlNmzJ4b/xh8Le/IrCv67H+OV72f3sAxVBatQ==
  origin.git/objects/ac/6406dbcdde78e584249976c1a090b5a8860b5a: &id008 !!binary |
    eAGNVF1rGzEQ7LN/xXIUnKR3rj8IJQ4phMQQKMQhdijUdY3ubuNTc1+VdImD4//ekXSN/Vjww3l3
    NbM7O1KcVzENRqMvH55ZaVmVYxp0noXSY9pqTqoyxVfQ750GISXKpoM+9WnUpwGdBLvOWpqsiV1x
    zokZk1FCliHlIuYcRxelXGcmf12GVL2UoEBpzeoxMiwKpF+UNKyWu11HG5E86XGHSBciz22drFER
    RWUVyTLlTUjRI71kDGAQyBiYsqgrZSyP/b/rGNb4BwzXhv0gUg26joXOfLCnMxfm8hkcs/nkbjWb
    XE1vr2eY7eN2S3b6Xjs77XYY0qJowzV4Rh6SdVOwndpHT31NwUbJxI6ok0rZfC0MxgN/10Uujn6m
    n467IcVs42PKoA6rkMR6rXgtDM4UYgM1LCVvaifpNq+0BUUG2+n323RS5V7yLW+SvElxdhGc9ExR
    B1DCAhhZcNVgKUM/stvAmN7190ViDfCFE0yW66UL6iTjtMkB+a6I3T7kQBq55An97IV1EQjbLvmA
    IqQ91F7dFstJq4RTyoEFnGQVdS+1ZmVgxolSFVSyJd1z6CENDWDEA0hrxuEZDZ0ZiZpSmoOtJzX9
    tqHepsix3NnN5bfJ9fT77Wr6ML97mAf/MN3MfxqhRGlkaRenWGjr9pihCRUM/6Uh4I2EM4dnZ2dR
    f4CflaMp8yZ5evW0hYAFsKZtVlkn0mLY7kJZbzAiA0fmx13QQU8309mcLjDPkt7eaEtei3vLWXCr
    xNXD9SWxV6UpYTIFh4g4Z5pcXfkEMeI4xIrTd9HOaReA91EqDTvAtrhrY3/RQn9BurgP9EawYU1R
    Rb/2Wi0uox/LkwskNe4aJLM7SoUR9PVQUhy4n1x/tomga3XJOE/BVTLbN8RRt1zuMmZVnsIythL+
    tl39T6VApROwLV60uJYMjwKAli59OKELOMETYfwdd6d77ix6gL1SWNv3fk71q8ng9Sihrn9f7GOD
    sJKlOcJnb7VqH8vV6rjb+QtDlq30
  origin.git/objects/c1/360b57d1b1901885c36dc77d43e90910489c73: &id009 !!binary |
    eAGVjksKAjEQBV3nFNkLkm8nARE9SndPZ0ZwPsQIHt/RG/gWtaqCx+s837t2xh96E9GWCIxJpjoo
    zDTYCL5mHzwHigUqVs+JYlYbNlm6LkMK0flSgQuFXYZYiAdxlH2sFhmFEQEUvvq0Nt3l2fX5y6u8
    cd4eclrbeNE2lewyGOf00exT/DvW5Y9E3TRPuIyiPsyEP5w=
  origin.git/objects/c8/ffaee6f097544a5d0e44311c9e63353bdef3cd: &id010 !!binary |
    eAGVjksKwjAQQF3nFNkLMpNPkwERPcp0MmkFa0uM4PH93MC3eLsHT9ZluXbrwO96U7UaBcHFAMpU
    x+RDRRpIq+TqIDKzSKWCzmzc9N6toB9gjKngiASYcxQ/FEmpBK8EhBAySfKGn31em+366Pb49Vlf
    vGw3PaxtOllMlF0ewJHdwwcjv7GufyTmYmXm+6TmDY54PuA=
  origin.git/objects/e5/c102540ea9fb734f1969efc8f205aaaccf9d12: &id011 !!binary |
    eAErKUpNVTAyNWUwNDAwMzFRSM5ITc7WK85gaHmTzOUhu9+a5YDK5o0Of6LLOw+XQ9Vk5OekgJTk
    TX3h3HVhQ6pilcpMKdNbTeH8BllQJVmleZklehW5OQxssw011zzcyXwox3XVcd6a5Ktl8x2hivLy
    S1KLGUReK0YnvKgXMXzT/HYXq7X1bX/mYqiC4ozE7NSU/PI8vcpEoFFrUthun71X8bRFZWbZwQUT
    tq5o446CqSxJLdDLyMlnSDty7nL4EsmbbS+4OmcfvPIobfP861A1JUWJmXkgdzdtyuC98YfB3/6K
    wL6ux/rneNn/7QEAsAVoMA==
  origin.git/objects/e7/a875017aa665e9cbe049263f07f52e18894801: !!binary |
    eAErKUpNVTAyNWUwNDAwMzFRSM5ITc7WK85gaHmTzOUhu9+a5YDK5o0Of6LLOw+XQ9Vk5OekgJTk
    TX3h3HVhQ6pilcpMKdNbTeH8BllQJVmleZklehW5OQxssw011zzcyXwox3XVcd6a5Ktl8x2hivLy
    S1KLGYQNjc7onL8y71nnjyXlkTzPbmw0TYAqKM5IzE5NyS/P06tMBBq1JoXt9tl7FU9bVGaWHVww
    YeuKNu4omMqS1AK9jJx8hrQj5y6HL5G82faCq3P2wSuP0jbPvw5VU1KUmJkHcnfTpgzeG38Y/O2v
    COzreqx/jpf93x4AkpJqEg==
  origin.git/refs/heads/main: |
    c1360b57d1b1901885c36dc77d43e90910489c73
  origin.git/refs/pull/3/head: |
    64a6cb818891ac5b0049b43fc7115a09778c0555
  origin.git/refs/pull/4/head: |
    5ec0cb7cc4c7c70b704466deef6b23aac2b01e49
  origin.git/refs/pull/5/head: |
    c8ffaee6f097544a5d0e44311c9e63353bdef3cd
  server/.git/HEAD: |
    ref: refs/heads/main
  server/.git/config: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = true\n\
    [remote \"origin\"]\n\turl = @FOLDER@/origin.git\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n[branch \"main\"]\n\t\
    remote = origin\n\tmerge = refs/heads/main\n"
  server/.git/index: !!binary |
    RElSQwAAAAIAAAAGay+qxg3fWBlrL6rGDd9YGQAA/gAAnSeMAACBpAAAAAAAAAAAAAAASYTsYwpI
    Hb87BMAks7FA/Ft3icN3AAhjaGVjay5zaAAAay+qxg3fWBlrL6rGDd9YGQAA/gAAnSeNAACBpAAA
    AAAAAAAAAAAAb26V6EOK0LBlIXokmRo12oJXDzBqAAdob2xkLnNoAAAAay+qxg3fWBlrL6rGDd9Y
    GQAA/gAAnSeOAACBpAAAAAAAAAAAAAAAqAabMSms4bkDwmxFqscNfGPVdp9BAAlqdW5pdC54bWwA
    ay+qxg3fWBlrL6rGDd9YGQAA/gAAnSePAACBpAAAAAAAAAAAAAAFOaxkBtvN3njlhCSZdsGgkLWo
    hgtaAA5zaGFrZWRvd24ueWFtbAAAAABrL6rGDd9YGWsvqsYN31gZAAD+AACdJ5AAAIGkAAAAAAAA
    AAAAAACgZsTO01ekGdmG6AqJm8HU4mazn9cACHN0ZXAuaGxvAABrL6rGDd9YGWsvqsYN31gZAAD+
    AACdJ5EAAIGkAAAAAAAAAAAAAAGWgrJoDdj8AE8/1BC+iuMvzg0H/rwACHRyYWluLnNoAABUUkVF
    AAAAGQA2IDAKG7YAcPJpzL0VY/g0PEtZb688e1jIy5uT4WW+X27nWGMwPcROw3NzDw==
  server/.git/objects/06/9b3129ace1b903c26c45aac70d7c63d5769f41: !!binary |
    eAF9jjEOwjAQBKnzitM9gOAUiML2Xy7xgU5yQMpeeD8YUqRKN1ppRzPW10jhejtFVzhWc80/nARK
    UxXgKbMmFqYNSgGTWxsv58B97o4Pxd5WdPcZOMe7WF0XpVkBeTQ/oItToJRo+Epj34JaxYb/tu4D
    dLA6aQ==
  server/.git/objects/0c/686e23b240421cc91ec8529ff98fc132f5a0d0: *id001
  server/.git/objects/14/eb215b60e87f1431ec83edba053b3bdb4f0373: !!binary |
    eAFLyslPUjBnSC4tUchPSwMAIjUEng==
  server/.git/objects/1b/b60070f269ccbd1563f8343c4b596faf3c7b58: *id002
  server/.git/objects/22/acf7cdd611314a13994c4a46fc70090f3db40c: !!binary |
    eAFLyslPUjBjKEktLklNAQAehwR/
  server/.git/objects/64/a6cb818891ac5b0049b43fc7115a09778c0555: *id003
  server/.git/objects/66/c4ced357a419d986e80a899bc1d4e266b39fd7: *id004
  server/.git/objects/6e/95e8438ad0b065217a24991a35da82570f306a: !!binary |
    eAElyr0KgzAYhWHnXMUpuvqTuauDg9Cxgzgk7SkJxET4UipI713E7X3hsSFZaK2L8tZaH1trxKkS
    T+Oz4Od8ILIjPleYjOEx9ohmoYCblyyN4sslfFd18WlCTVT7Ces/5vmOd4IEckXX6PMi1QHu1SWZ
  server/.git/objects/82/b2680dd8fc004f3fd410be8ae32fce0d07febc: *id005
  server/.git/objects/84/ec630a481dbf3b04c024b3b140fc5b7789c377: !!binary |
    eAFLyslPUjA3ZlBW1E/KzNNPSizO4EpNzshXUPLNTynNSfXLL3HLL81LcS0qyi+yUvDLV8gFiyvk
    JeampiioZ6cW5aXmFKsrcaVWZJYoGHIBAD49GrA=
  server/.git/objects/8d/fc1da4bb3fc9bd31a2d91c5af572ff228561bb: *id006
  server/.git/objects/9d/745239f6c9b4563659bcde2b835f1acaecaa66: !!binary |
    eAGVjUEKAjEMAD33FbkLkqaNm4KI+5Ra465g7VIj+PxVf+Ac5jZMabXeDDzzxroqpMu1iGJA8RwT
    xxgphrN6wsIhSxblgQjF5ZfNrYPp0+Dw9UnfuS533bU+HcEPSUj2SARb/ODKb2T6R+JGKHN+TOpW
    +74wnA==
  server/.git/objects/9d/fc8e030815495444243be120c53a8a8e572208: *id007
  server/.git/objects/ac/6406dbcdde78e584249976c1a090b5a8860b5a: *id008
  server/.git/objects/c1/360b57d1b1901885c36dc77d43e90910489c73: *id009
  server/.git/objects/c8/ffaee6f097544a5d0e44311c9e63353bdef3cd: *id010
  server/.git/objects/e5/c102540ea9fb734f1969efc8f205aaaccf9d12: *id011
  server/.git/packed-refs: "# pack-refs with: peeled fully-peeled sorted \nc1360b57d1b1901885c36dc77d43e90910489c73 refs/remotes/origin/main\n"
  server/.git/refs/heads/main: |
    c1360b57d1b1901885c36dc77d43e90910489c73
  server/.git/refs/remotes/origin/HEAD: |
    ref: refs/remotes/origin/main
  server/.git/refs/shakedown/base/0d6e4079e36703eb: |
    c1360b57d1b1901885c36dc77d43e90910489c73
  server/.git/refs/shakedown/pull/3/head: |
    64a6cb818891ac5b0049b43fc7115a09778c0555
  server/.git/refs/shakedown/pull/3/merged: |
    64a6cb818891ac5b0049b43fc7115a09778c0555
  server/.git/refs/shakedown/pull/5/head: |
    c8ffaee6f097544a5d0e44311c9e63353bdef3cd
  server/.git/refs/shakedown/pull/5/merged: |
    c8ffaee6f097544a5d0e44311c9e63353bdef3cd
  server/.shakedown/.gitignore: |
    *
  server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/.git/HEAD: |
    64a6cb818891ac5b0049b43fc7115a09778c0555
  server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/.git/index: !!binary |
    RElSQwAAAAIAAAAHay+qzAzf7vprL6rMDN/u+gAA/gAAnWYkAACBpAAAAAAAAAAAAAAASYTsYwpI
    Hb87BMAks7FA/Ft3icN3AAhjaGVjay5zaAAAay+qzAzf7vprL6rMDN/u+gAA/gAAnWYlAACBpAAA
    AAAAAAAAAAAAb26V6EOK0LBlIXokmRo12oJXDzBqAAdob2xkLnNoAAAAay+qzAzf7vprL6rMDN/u
    +gAA/gAAnWYmAACBpAAAAAAAAAAAAAAAqAabMSms4bkDwmxFqscNfGPVdp9BAAlqdW5pdC54bWwA
    ay+qzAzf7vprL6rMDN/u+gAA/gAAnWYnAACBpAAAAAAAAAAAAAAABiKs983WETFKE5lMSkb8cAkP
    PbQMAAVub3RlcwAAAAAAay+qzAzf7vprL6rMDN/u+gAA/gAAnWYoAACBpAAAAAAAAAAAAAAFOaxk
    BtvN3njlhCSZdsGgkLWohgtaAA5zaGFrZWRvd24ueWFtbAAAAABrL6rMDN/u+msvqswM3+76AAD+
    AACdZikAAIGkAAAAAAAAAAAAAACgZsTO01ekGdmG6AqJm8HU4mazn9cACHN0ZXAuaGxvAABrL6rM
    DN/u+msvqswM3+76AAD+AACdZioAAIGkAAAAAAAAAAAAAAGWgrJoDdj8AE8/1BC+iuMvzg0H/rwA
    CHRyYWluLnNoAABUUkVFAAAAGQA3IDAKDGhuI7JAQhzJHshSn/mPwTL1oNAGwV34Yz27eNyU1Xdf
    u9Pj3rLEug==
  server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/.git/objects/info/alternates: |
    @FOLDER@/server/.git/objects
  server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/check.sh: |
    #!/bin/bash
    echo "ModuleNotFoundError: No module named 'kernels'"
    exit 1
  server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/hold.sh: |
    #!/bin/bash
    # Waits while the file that HOLD names exists.
    echo up
    while [[ -e ${HOLD-} ]]; do sleep 0.1; done
  server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/junit.xml: &id012 |
    <testsuite><testcase classname="a" name="adds" time="0.1"/>
    <testcase classname="a" name="divides" time="0.2"><failure message="assert 1 == 2"/></testcase></testsuite>
  server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/notes: tested
  server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/shakedown.yaml: &id013 |
    version: 1
    vars: {seconds: "0.5", cron: "0 0 30 1 *"}
    github: {select: train, labels: [nightly], owners: {perf-team: [writer]}}
    stacks:
      small: {pip: [--no-index, -f wheels, lib], imports: [lib]}
    tests:
      train:
        run: bash train.sh
        env: {STEP_SECONDS: "${{ vars.seconds }}"}
        steps: 3
        resume: {steps: 5}
        metrics: {score: {pattern: 'score=(\d+)', better: higher, aggregate: max}}
        expect: {loss: {max: 100}}
        collect: {exclude: ["*.tmp"]}
        timeout: 2h
        owner: perf-team
        tags: [training]
        schedule: ${{ vars.cron }}
      check: {run: bash check.sh, owner: perf-team, schedule: "${{ vars.cron }}"}
      rare: {run: "echo 'AssertionError: rare'; exit 1", schedule: "0 0 29 2 *"}
      unit:
        run: cp junit.xml "$SHAKEDOWN_OUTPUT"; exit 1
        quarantine: {reason: being mended, until: 2999-01-01}
      unlucky:
        matrix: {hosts: [2]}
        retries: 1
        run: "[ $SHAKEDOWN_HOST = 0 ] || { echo 'RuntimeError: CUDA error: uncorrectable ECC error encountered'; exit 1; }"
      first: {stack: small, run: 'env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >"$SHAKEDOWN_SHARED/data"'}
      held: {needs: first, run: bash hold.sh}
      lost: {needs: first, run: bash hold.sh}
      last:
        needs: [first, held, lost]
        stack: small
        run: cat "${{ needs.first.shared }}/data"; python -c 'import lib; print(lib.__version__)'
  server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/step.hlo: &id014 |
    HloModule jit_step
    ENTRY main {
      x = f32[4] parameter(0)
      ROOT y = f32[4] sine(x), metadata={op_name="jit(step)/wave" source_file="model.py" source_line=3}
    }
  server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555/train.sh: &id015 |
    #!/bin/bash
    bash hold.sh
    mkdir -p "$SHAKEDOWN_OUTPUT/hlo"
    cp step.hlo "$SHAKEDOWN_OUTPUT/hlo/module_0001.jit_step.cpu_after_optimizations.txt"
    first=$(cat "$SHAKEDOWN_SHARED/step" 2>/dev/null || echo 0)
    for ((step = first; step < SHAKEDOWN_STEPS; step++)); do
      echo "completed step: $step, seconds: $STEP_SECONDS, loss: $((100 - step))"
    done
    echo score=7
    echo "$SHAKEDOWN_STEPS" >"$SHAKEDOWN_SHARED/step"
  server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/.git/HEAD: |
    c8ffaee6f097544a5d0e44311c9e63353bdef3cd
  server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/.git/index: !!binary |
    RElSQwAAAAIAAAAHay+qzSbcw7xrL6rNJtzDvAAA/gAAnWbtAACBpAAAAAAAAAAAAAAASYTsYwpI
    Hb87BMAks7FA/Ft3icN3AAhjaGVjay5zaAAAay+qzSbcw7xrL6rNJtzDvAAA/gAAnWbuAACBpAAA
    AAAAAAAAAAAAb26V6EOK0LBlIXokmRo12oJXDzBqAAdob2xkLnNoAAAAay+qzSbcw7xrL6rNJtzD
    vAAA/gAAnWbvAACBpAAAAAAAAAAAAAAAqAabMSms4bkDwmxFqscNfGPVdp9BAAlqdW5pdC54bWwA
    ay+qzSbcw7xrL6rNJtzDvAAA/gAAnWbwAACBpAAAAAAAAAAAAAAABxTrIVtg6H8UMeyD7boFOzvb
    TwNzAAVub3RlcwAAAAAAay+qzSbcw7xrL6rNJtzDvAAA/gAAnWbxAACBpAAAAAAAAAAAAAAFOaxk
    BtvN3njlhCSZdsGgkLWohgtaAA5zaGFrZWRvd24ueWFtbAAAAABrL6rNJtzDvGsvqs0m3MO8AAD+
    AACdZvIAAIGkAAAAAAAAAAAAAACgZsTO01ekGdmG6AqJm8HU4mazn9cACHN0ZXAuaGxvAABrL6rN
    JtzDvGsvqs0m3MO8AAD+AACdZvMAAIGkAAAAAAAAAAAAAAGWgrJoDdj8AE8/1BC+iuMvzg0H/rwA
    CHRyYWluLnNoAABUUkVFAAAAGQA3IDAK5cECVA6p+3NPGWnvyPIFqqzPnRJHpJ+jYCQ8z+9mioFw
    zd5Uww1jXA==
  server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/.git/objects/info/alternates: |
    @FOLDER@/server/.git/objects
  server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/check.sh: |
    #!/bin/bash
    echo "ModuleNotFoundError: No module named 'kernels'"
    exit 1
  server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/hold.sh: |
    #!/bin/bash
    # Waits while the file that HOLD names exists.
    echo up
    while [[ -e ${HOLD-} ]]; do sleep 0.1; done
  server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/junit.xml: *id012
  server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/notes: cut off
  server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/shakedown.yaml: *id013
  server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/step.hlo: *id014
  server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd/train.sh: *id015
  server/.shakedown/pulls/base-c1360b57d1b1901885c36dc77d43e90910489c73/.git/HEAD: |
    c1360b57d1b1901885c36dc77d43e90910489c73
  server/.shakedown/pulls/base-c1360b57d1b1901885c36dc77d43e90910489c73/.git/index: !!binary |
    RElSQwAAAAIAAAAGay+qzAPQmQFrL6rMA9CZAQAA/gAAnWYMAACBpAAAAAAAAAAAAAAASYTsYwpI
    Hb87BMAks7FA/Ft3icN3AAhjaGVjay5zaAAAay+qzAPQmQFrL6rMA9CZAQAA/gAAnWYNAACBpAAA
    AAAAAAAAAAAAb26V6EOK0LBlIXokmRo12oJXDzBqAAdob2xkLnNoAAAAay+qzAPQmQFrL6rMA9CZ
    AQAA/gAAnWYOAACBpAAAAAAAAAAAAAAAqAabMSms4bkDwmxFqscNfGPVdp9BAAlqdW5pdC54bWwA
    ay+qzAPQmQFrL6rMA9CZAQAA/gAAnWYPAACBpAAAAAAAAAAAAAAFOaxkBtvN3njlhCSZdsGgkLWo
    hgtaAA5zaGFrZWRvd24ueWFtbAAAAABrL6rMA9CZAWsvqswD0JkBAAD+AACdZhAAAIGkAAAAAAAA
    AAAAAACgZsTO01ekGdmG6AqJm8HU4mazn9cACHN0ZXAuaGxvAABrL6rMA9CZAWsvqswD0JkBAAD+
    AACdZhEAAIGkAAAAAAAAAAAAAAGWgrJoDdj8AE8/1BC+iuMvzg0H/rwACHRyYWluLnNoAABUUkVF
    AAAAGQA2IDAKG7YAcPJpzL0VY/g0PEtZb688e1h1cCwFQ7oqsNef0VMDhhkZWkp1Ow==
  server/.shakedown/pulls/base-c1360b57d1b1901885c36dc77d43e90910489c73/.git/objects/info/alternates: |
    @FOLDER@/server/.git/objects
  server/.shakedown/pulls/base-c1360b57d1b1901885c36dc77d43e90910489c73/check.sh: |
    #!/bin/bash
    echo "ModuleNotFoundError: No module named 'kernels'"
    exit 1
  server/.shakedown/pulls/base-c1360b57d1b1901885c36dc77d43e90910489c73/hold.sh: |
    #!/bin/bash
    # Waits while the file that HOLD names exists.
    echo up
    while [[ -e ${HOLD-} ]]; do sleep 0.1; done
  server/.shakedown/pulls/base-c1360b57d1b1901885c36dc77d43e90910489c73/junit.xml: *id012
  server/.shakedown/pulls/base-c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml: *id013
  server/.shakedown/pulls/base-c1360b57d1b1901885c36dc77d43e90910489c73/step.hlo: *id014
  server/.shakedown/pulls/base-c1360b57d1b1901885c36dc77d43e90910489c73/train.sh: *id015
  server/.shakedown/runs/1/1/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:26991","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"1","SHAKEDOWN_RUN":"1","SHAKEDOWN_STEPS":"3","STEP_SECONDS":"0.5"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/1/1/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/1/1/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: *id014
  server/.shakedown/runs/1/1/attempt-1/host-0.log: &id017 |
    up
    completed step: 0, seconds: 0.5, loss: 100
    completed step: 1, seconds: 0.5, loss: 99
    completed step: 2, seconds: 0.5, loss: 98
    score=7
  server/.shakedown/runs/1/1/attempt-1/host-0.result.json: |
    {"ended_ms":1798286022479,"env":{"STEP_SECONDS":"0.5"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":18},{"lines":1,"ms":31}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3424256,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286022445,"status":0,"stopped_by":""}
  server/.shakedown/runs/1/1/provenance.json: &id025 |
    {
     "setup": "",
     "run": "bash train.sh",
     "env": {
      "STEP_SECONDS": "0.5"
     },
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "",
     "image": "",
     "git": {
      "commit": "c1360b57d1b1901885c36dc77d43e90910489c73",
      "branch": "main",
      "dirty": false
     },
     "machines": [
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "argcomplete": "2.0.0",
      "blinker": "1.5",
      "crcmod": "1.7",
      "cryptography": "38.0.4",
      "dbus-python": "1.3.2",
      "distro": "1.8.0",
      "httplib2": "0.20.4",
      "lazr-restfulclient": "0.14.5",
      "lazr-uri": "1.0.6",
      "oauthlib": "3.2.2",
      "perf": "0.1",
      "pip": "23.0.1",
      "pygments": "2.14.0",
      "pygobject": "3.42.2",
      "pyjwt": "2.6.0",
      "pyopenssl": "23.0.0",
      "pyparsing": "3.0.9",
      "python-apt": "2.6.0",
      "pyyaml": "6.0",
      "setuptools": "66.1.1",
      "six": "1.16.0",
      "toml": "0.10.2",
      "wadllib": "1.3.6",
      "wheel": "0.38.4",
      "xmltodict": "0.13.0",
      "yq": "3.1.0"
     }
    }
  server/.shakedown/runs/1/1/shared/step: |
    3
  server/.shakedown/runs/1/2/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:25496","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"2","SHAKEDOWN_RUN":"1"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"cp junit.xml \"$SHAKEDOWN_OUTPUT\"; exit 1","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/1/2/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"","timeout_ms":0,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/1/2/attempt-1/failure.json: |
    {
     "blame": "workload",
     "cause": "assertion",
     "host": 0,
     "rank": null,
     "hint": "1 test of the JUnit report did not pass.",
     "evidence": [
      {
       "file": "host-0/junit.xml",
       "line": 2,
       "text": "a::divides: assert 1 == 2"
      }
     ]
    }
  server/.shakedown/runs/1/2/attempt-1/host-0/junit.xml: *id012
  server/.shakedown/runs/1/2/attempt-1/host-0.log: ''
  server/.shakedown/runs/1/2/attempt-1/host-0.result.json: |
    {"ended_ms":1798286022447,"env":{},"error":"","hardware":"","in_setup":false,"line_times":[],"machine":"@HOST@","out_of_memory":false,"peak_memory":3096576,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286022440,"status":1,"stopped_by":""}
  server/.shakedown/runs/1/2/provenance.json: |
    {
     "setup": "",
     "run": "cp junit.xml \"$SHAKEDOWN_OUTPUT\"; exit 1",
     "env": {},
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "",
     "image": "",
     "git": {
      "commit": "c1360b57d1b1901885c36dc77d43e90910489c73",
      "branch": "main",
      "dirty": false
     },
     "machines": [
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "argcomplete": "2.0.0",
      "blinker": "1.5",
      "crcmod": "1.7",
      "cryptography": "38.0.4",
      "dbus-python": "1.3.2",
      "distro": "1.8.0",
      "httplib2": "0.20.4",
      "lazr-restfulclient": "0.14.5",
      "lazr-uri": "1.0.6",
      "oauthlib": "3.2.2",
      "perf": "0.1",
      "pip": "23.0.1",
      "pygments": "2.14.0",
      "pygobject": "3.42.2",
      "pyjwt": "2.6.0",
      "pyopenssl": "23.0.0",
      "pyparsing": "3.0.9",
      "python-apt": "2.6.0",
      "pyyaml": "6.0",
      "setuptools": "66.1.1",
      "six": "1.16.0",
      "toml": "0.10.2",
      "wadllib": "1.3.6",
      "wheel": "0.38.4",
      "xmltodict": "0.13.0",
      "yq": "3.1.0"
     }
    }
  server/.shakedown/runs/1/3/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:29826","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"3","SHAKEDOWN_RUN":"1"},"hosts":2,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"[ $SHAKEDOWN_HOST = 0 ] || { echo 'RuntimeError: CUDA error: uncorrectable ECC error encountered'; exit 1; }","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/1/3/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"","timeout_ms":0,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/1/3/attempt-1/failure.json: &id016 |
    {
     "blame": "infra",
     "cause": "device-fault",
     "host": 1,
     "rank": null,
     "hint": "An accelerator failed. Run the job again on other machines, and have this one drained and checked.",
     "evidence": [
      {
       "file": "host-1.log",
       "line": 1,
       "text": "RuntimeError: CUDA error: uncorrectable ECC error encountered"
      }
     ]
    }
  server/.shakedown/runs/1/3/attempt-1/host-0.log: ''
  server/.shakedown/runs/1/3/attempt-1/host-0.result.json: |
    {"ended_ms":1798286022462,"env":{},"error":"","hardware":"","in_setup":false,"line_times":[],"machine":"@HOST@","out_of_memory":false,"peak_memory":3125248,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286022456,"status":0,"stopped_by":""}
  server/.shakedown/runs/1/3/attempt-1/host-1.log: |
    RuntimeError: CUDA error: uncorrectable ECC error encountered
  server/.shakedown/runs/1/3/attempt-1/host-1.result.json: |
    {"ended_ms":1798286022475,"env":{},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":7}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3112960,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286022468,"status":1,"stopped_by":""}
  server/.shakedown/runs/1/3/attempt-2/attempt.json: |
    {"coordinator":"127.0.0.1:25008","env":{"SHAKEDOWN_ATTEMPT":"2","SHAKEDOWN_JOB":"3","SHAKEDOWN_RUN":"1"},"hosts":2,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"[ $SHAKEDOWN_HOST = 0 ] || { echo 'RuntimeError: CUDA error: uncorrectable ECC error encountered'; exit 1; }","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/1/3/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"","timeout_ms":0,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/1/3/attempt-2/failure.json: *id016
  server/.shakedown/runs/1/3/attempt-2/host-0.log: ''
  server/.shakedown/runs/1/3/attempt-2/host-0.result.json: |
    {"ended_ms":1798286023023,"env":{},"error":"","hardware":"","in_setup":false,"line_times":[],"machine":"@HOST@","out_of_memory":false,"peak_memory":3108864,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286023016,"status":0,"stopped_by":""}
  server/.shakedown/runs/1/3/attempt-2/host-1.log: |
    RuntimeError: CUDA error: uncorrectable ECC error encountered
  server/.shakedown/runs/1/3/attempt-2/host-1.result.json: |
    {"ended_ms":1798286023023,"env":{},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":2}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3215360,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286023020,"status":1,"stopped_by":""}
  server/.shakedown/runs/1/3/provenance.json: |
    {
     "setup": "",
     "run": "[ $SHAKEDOWN_HOST = 0 ] || { echo 'RuntimeError: CUDA error: uncorrectable ECC error encountered'; exit 1; }",
     "env": {},
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "",
     "image": "",
     "git": {
      "commit": "c1360b57d1b1901885c36dc77d43e90910489c73",
      "branch": "main",
      "dirty": false
     },
     "machines": [
      "@HOST@",
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "argcomplete": "2.0.0",
      "blinker": "1.5",
      "crcmod": "1.7",
      "cryptography": "38.0.4",
      "dbus-python": "1.3.2",
      "distro": "1.8.0",
      "httplib2": "0.20.4",
      "lazr-restfulclient": "0.14.5",
      "lazr-uri": "1.0.6",
      "oauthlib": "3.2.2",
      "perf": "0.1",
      "pip": "23.0.1",
      "pygments": "2.14.0",
      "pygobject": "3.42.2",
      "pyjwt": "2.6.0",
      "pyopenssl": "23.0.0",
      "pyparsing": "3.0.9",
      "python-apt": "2.6.0",
      "pyyaml": "6.0",
      "setuptools": "66.1.1",
      "six": "1.16.0",
      "toml": "0.10.2",
      "wadllib": "1.3.6",
      "wheel": "0.38.4",
      "xmltodict": "0.13.0",
      "yq": "3.1.0"
     }
    }
  server/.shakedown/runs/1/owner.lock: ''
  server/.shakedown/runs/10/17/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:23397","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"17","SHAKEDOWN_RUN":"10"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"echo 'AssertionError: rare'; exit 1","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/10/17/shared","slices":1,"source":"@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73","stack_folder":"","timeout_ms":0,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/10/17/attempt-1/failure.json: |
    {
     "blame": "workload",
     "cause": "assertion",
     "host": 0,
     "rank": null,
     "hint": "A check in the workload or in its tests failed.",
     "evidence": [
      {
       "file": "host-0.log",
       "line": 1,
       "text": "AssertionError: rare"
      }
     ]
    }
  server/.shakedown/runs/10/17/attempt-1/host-0.log: |
    AssertionError: rare
  server/.shakedown/runs/10/17/attempt-1/host-0.result.json: |
    {"ended_ms":1798286030112,"env":{},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":3}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3186688,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286030108,"status":1,"stopped_by":""}
  server/.shakedown/runs/10/17/provenance.json: |
    {
     "setup": "",
     "run": "echo 'AssertionError: rare'; exit 1",
     "env": {},
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "",
     "image": "",
     "git": {
      "commit": "c1360b57d1b1901885c36dc77d43e90910489c73",
      "branch": "main",
      "dirty": false
     },
     "machines": [
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "argcomplete": "2.0.0",
      "blinker": "1.5",
      "crcmod": "1.7",
      "cryptography": "38.0.4",
      "dbus-python": "1.3.2",
      "distro": "1.8.0",
      "httplib2": "0.20.4",
      "lazr-restfulclient": "0.14.5",
      "lazr-uri": "1.0.6",
      "oauthlib": "3.2.2",
      "perf": "0.1",
      "pip": "23.0.1",
      "pygments": "2.14.0",
      "pygobject": "3.42.2",
      "pyjwt": "2.6.0",
      "pyopenssl": "23.0.0",
      "pyparsing": "3.0.9",
      "python-apt": "2.6.0",
      "pyyaml": "6.0",
      "setuptools": "66.1.1",
      "six": "1.16.0",
      "toml": "0.10.2",
      "wadllib": "1.3.6",
      "wheel": "0.38.4",
      "xmltodict": "0.13.0",
      "yq": "3.1.0"
     }
    }
  server/.shakedown/runs/10/owner.lock: ''
  server/.shakedown/runs/11/18/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:29892","env":{"JAX_ENABLE_COMPILATION_CACHE":"false","SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_DUMP_HLO":"# Runs before a job's script under `run --against`, and makes XLA dump its programs into the host's output folder.\n# shellcheck shell=bash\nexport SHAKEDOWN_HLO=\"$SHAKEDOWN_OUTPUT/hlo\"\nmkdir -p \"$SHAKEDOWN_HLO/.site\"\nprintf '%s' \"$SHAKEDOWN_SITECUSTOMIZE\" >\"$SHAKEDOWN_HLO/.site/$$.tmp\"\nmv \"$SHAKEDOWN_HLO/.site/$$.tmp\" \"$SHAKEDOWN_HLO/.site/sitecustomize.py\"\nexport PYTHONPATH=\"$SHAKEDOWN_HLO/.site${PYTHONPATH:+:$PYTHONPATH}\"\nexport XLA_FLAGS=\"${XLA_FLAGS:+$XLA_FLAGS }--xla_dump_to=\\\"$SHAKEDOWN_HLO\\\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true\"\nunset SHAKEDOWN_DUMP_HLO SHAKEDOWN_SITECUSTOMIZE\n","SHAKEDOWN_JOB":"18","SHAKEDOWN_RUN":"11","SHAKEDOWN_SITECUSTOMIZE":"\"\"\"Keeps HLO dumps on when a workload sets XLA_FLAGS itself, and gives each process a folder of its own.\"\"\"\n\nimport importlib.machinery\nimport importlib.util\nimport os\nimport sys\nfrom typing import Any\n\n\ndef keep_dumps_on(folder: str) -> None:\n    ours = os.fsencode(f' --xla_dump_to=\"{folder}\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true')\n    plain_putenv = os.putenv\n\n    def putenv(name: Any, value: Any) -> None:\n        plain_putenv(name, os.fsencode(value) + ours if os.fsencode(name) == b\"XLA_FLAGS\" else value)\n\n    os.putenv = putenv\n    putenv(\"XLA_FLAGS\", os.environ.get(\"XLA_FLAGS\", \"\"))\n\n\ndef run_the_one_that_this_hides() -> None:\n    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(__file__)]\n    spec = importlib.machinery.PathFinder.find_spec(\"sitecustomize\")\n    if spec and spec.loader:\n        spec.loader.exec_module(importlib.util.module_from_spec(spec))\n\n\nif \"SHAKEDOWN_HLO\" in os.environ:\n    keep_dumps_on(os.path.join(os.environ[\"SHAKEDOWN_HLO\"], f\"python-{os.getpid()}\"))\nrun_the_one_that_this_hides()\n","SHAKEDOWN_STEPS":"3","STEP_SECONDS":"0.5"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/11/18/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/11/18/attempt-1/host-0/hlo/.site/sitecustomize.py: &id020 |
    """Keeps HLO dumps on when a workload sets XLA_FLAGS itself, and gives each process a folder of its own."""

    import importlib.machinery
    import importlib.util
    import os
    import sys
    from typing import Any


    def keep_dumps_on(folder: str) -> None:
        ours = os.fsencode(f' --xla_dump_to="{folder}" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true')
        plain_putenv = os.putenv

        def putenv(name: Any, value: Any) -> None:
            plain_putenv(name, os.fsencode(value) + ours if os.fsencode(name) == b"XLA_FLAGS" else value)

        os.putenv = putenv
        putenv("XLA_FLAGS", os.environ.get("XLA_FLAGS", ""))


    def run_the_one_that_this_hides() -> None:
        sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(__file__)]
        spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
        if spec and spec.loader:
            spec.loader.exec_module(importlib.util.module_from_spec(spec))


    if "SHAKEDOWN_HLO" in os.environ:
        keep_dumps_on(os.path.join(os.environ["SHAKEDOWN_HLO"], f"python-{os.getpid()}"))
    run_the_one_that_this_hides()
  server/.shakedown/runs/11/18/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: *id014
  server/.shakedown/runs/11/18/attempt-1/host-0.log: *id017
  server/.shakedown/runs/11/18/attempt-1/host-0.result.json: |
    {"ended_ms":1798286030682,"env":{"JAX_ENABLE_COMPILATION_CACHE":"false","STEP_SECONDS":"0.5","XLA_FLAGS":"--xla_dump_to=\"$SHAKEDOWN_OUTPUT/hlo\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":39},{"lines":1,"ms":157}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3911680,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{"argcomplete":"2.0.0","blinker":"1.5","crcmod":"1.7","cryptography":"38.0.4","dbus-python":"1.3.2","distro":"1.8.0","httplib2":"0.20.4","lazr-restfulclient":"0.14.5","lazr-uri":"1.0.6","oauthlib":"3.2.2","perf":"0.1","pip":"23.0.1","pygments":"2.14.0","pygobject":"3.42.2","pyjwt":"2.6.0","pyopenssl":"23.0.0","pyparsing":"3.0.9","python-apt":"2.6.0","pyyaml":"6.0","setuptools":"66.1.1","six":"1.16.0","toml":"0.10.2","wadllib":"1.3.6","wheel":"0.38.4","xmltodict":"0.13.0","yq":"3.1.0"},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"stack_changed":true,"stack_observed":false,"started_ms":1798286030524,"status":0,"stopped_by":""}
  server/.shakedown/runs/11/18/shared/step: |
    3
  server/.shakedown/runs/11/against/baseline.json: '{"reference":"HEAD","repeats":1,"tolerance":0.0001,"modules":[],"commit":"c1360b57d1b1901885c36dc77d43e90910489c73","repository":"@FOLDER@/server","jobs":{"train":{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":".","run":"bash
    train.sh","env":{"STEP_SECONDS":"0.5"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"expect":{"loss":{"max":100.0}},"owner":"perf-team","tags":["training"]}}}'
  server/.shakedown/runs/11/against/tree/.git/HEAD: |
    c1360b57d1b1901885c36dc77d43e90910489c73
  server/.shakedown/runs/11/against/tree/.git/index: !!binary |
    RElSQwAAAAIAAAAGay+qzhZpVp1rL6rOFmlWnQAA/gAAnWcYAACBpAAAAAAAAAAAAAAASYTsYwpI
    Hb87BMAks7FA/Ft3icN3AAhjaGVjay5zaAAAay+qzhZpVp1rL6rOFmlWnQAA/gAAnWcZAACBpAAA
    AAAAAAAAAAAAb26V6EOK0LBlIXokmRo12oJXDzBqAAdob2xkLnNoAAAAay+qzhZpVp1rL6rOFmlW
    nQAA/gAAnWcaAACBpAAAAAAAAAAAAAAAqAabMSms4bkDwmxFqscNfGPVdp9BAAlqdW5pdC54bWwA
    ay+qzhZpVp1rL6rOFmlWnQAA/gAAnWcbAACBpAAAAAAAAAAAAAAFOaxkBtvN3njlhCSZdsGgkLWo
    hgtaAA5zaGFrZWRvd24ueWFtbAAAAABrL6rOFmlWnWsvqs4WaVadAAD+AACdZxwAAIGkAAAAAAAA
    AAAAAACgZsTO01ekGdmG6AqJm8HU4mazn9cACHN0ZXAuaGxvAABrL6rOFmlWnWsvqs4WaVadAAD+
    AACdZx0AAIGkAAAAAAAAAAAAAAGWgrJoDdj8AE8/1BC+iuMvzg0H/rwACHRyYWluLnNoAABUUkVF
    AAAAGQA2IDAKG7YAcPJpzL0VY/g0PEtZb688e1hzhL8luizzHWuNiT4AhoKxCh6jCQ==
  server/.shakedown/runs/11/against/tree/.git/objects/info/alternates: |
    @FOLDER@/server/.git/objects
  server/.shakedown/runs/11/against/tree/check.sh: |
    #!/bin/bash
    echo "ModuleNotFoundError: No module named 'kernels'"
    exit 1
  server/.shakedown/runs/11/against/tree/hold.sh: |
    #!/bin/bash
    # Waits while the file that HOLD names exists.
    echo up
    while [[ -e ${HOLD-} ]]; do sleep 0.1; done
  server/.shakedown/runs/11/against/tree/junit.xml: *id012
  server/.shakedown/runs/11/against/tree/shakedown.yaml: *id013
  server/.shakedown/runs/11/against/tree/step.hlo: *id014
  server/.shakedown/runs/11/against/tree/train.sh: *id015
  server/.shakedown/runs/11/owner.lock: ''
  server/.shakedown/runs/12/19/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:25756","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"19","SHAKEDOWN_RUN":"12"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","@FOLDER@/cache/stacks/environments/d81b3332eda344e3/c00001/lib/python3.11/site-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798286025.488002416 "},"mpi":false,"one_machine":true,"processes":1,"run":"env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >\"$SHAKEDOWN_SHARED/data\"","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/12/19/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"@FOLDER@/cache/stacks/environments/d81b3332eda344e3/c00001","timeout_ms":0,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/12/19/attempt-1/host-0.log: &id023 |
    SHAKEDOWN_ATTEMPT=
    SHAKEDOWN_CACHE=
    SHAKEDOWN_COORDINATOR=
    SHAKEDOWN_HOST=
    SHAKEDOWN_HOSTS=
    SHAKEDOWN_JOB=
    SHAKEDOWN_OUTPUT=
    SHAKEDOWN_RANK=
    SHAKEDOWN_RANKS=
    SHAKEDOWN_RUN=
    SHAKEDOWN_SHARED=
    SHAKEDOWN_SLICE=
    SHAKEDOWN_SLICES=
    SHAKEDOWN_SOURCE=
  server/.shakedown/runs/12/19/attempt-1/host-0.result.json: |
    {"ended_ms":1798286030905,"env":{},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":20}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3321856,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286030884,"status":0,"stopped_by":""}
  server/.shakedown/runs/12/19/provenance.json: &id024 |
    {
     "setup": "",
     "run": "env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >\"$SHAKEDOWN_SHARED/data\"",
     "env": {},
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "d81b3332eda344e3",
     "image": "",
     "git": {
      "commit": "c1360b57d1b1901885c36dc77d43e90910489c73",
      "branch": "main",
      "dirty": false
     },
     "machines": [
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "lib": "1.0",
      "pip": "23.0.1"
     }
    }
  server/.shakedown/runs/12/19/shared/data: |
    data
  server/.shakedown/runs/12/20/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:23886","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"20","SHAKEDOWN_RUN":"12"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash hold.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/12/20/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"","timeout_ms":0,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/12/20/attempt-1/host-0.log: |
    up
  server/.shakedown/runs/12/20/attempt-1/host-0.result.json: |
    {"ended_ms":1798286031219,"env":{},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":11}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3739648,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286031095,"status":0,"stopped_by":""}
  server/.shakedown/runs/12/21/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:23873","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"21","SHAKEDOWN_RUN":"12"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash hold.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/12/21/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"","timeout_ms":0,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/12/21/attempt-1/host-0.log: |
    up
  server/.shakedown/runs/12/owner.lock: ''
  server/.shakedown/runs/2/4/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:28765","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"4","SHAKEDOWN_RUN":"2","SHAKEDOWN_STEPS":"3","STEP_SECONDS":"1"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/2/4/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/2/4/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: *id014
  server/.shakedown/runs/2/4/attempt-1/host-0.log: &id018 |
    up
    completed step: 0, seconds: 1, loss: 100
    completed step: 1, seconds: 1, loss: 99
    completed step: 2, seconds: 1, loss: 98
    score=7
  server/.shakedown/runs/2/4/attempt-1/host-0.result.json: |
    {"ended_ms":1798286023225,"env":{"STEP_SECONDS":"1"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":18},{"lines":1,"ms":41}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3993600,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286023183,"status":0,"stopped_by":""}
  server/.shakedown/runs/2/4/provenance.json: &id019 |
    {
     "setup": "",
     "run": "bash train.sh",
     "env": {
      "STEP_SECONDS": "1"
     },
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "",
     "image": "",
     "git": {
      "commit": "c1360b57d1b1901885c36dc77d43e90910489c73",
      "branch": "main",
      "dirty": false
     },
     "machines": [
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "argcomplete": "2.0.0",
      "blinker": "1.5",
      "crcmod": "1.7",
      "cryptography": "38.0.4",
      "dbus-python": "1.3.2",
      "distro": "1.8.0",
      "httplib2": "0.20.4",
      "lazr-restfulclient": "0.14.5",
      "lazr-uri": "1.0.6",
      "oauthlib": "3.2.2",
      "perf": "0.1",
      "pip": "23.0.1",
      "pygments": "2.14.0",
      "pygobject": "3.42.2",
      "pyjwt": "2.6.0",
      "pyopenssl": "23.0.0",
      "pyparsing": "3.0.9",
      "python-apt": "2.6.0",
      "pyyaml": "6.0",
      "setuptools": "66.1.1",
      "six": "1.16.0",
      "toml": "0.10.2",
      "wadllib": "1.3.6",
      "wheel": "0.38.4",
      "xmltodict": "0.13.0",
      "yq": "3.1.0"
     }
    }
  server/.shakedown/runs/2/4/shared/step: |
    3
  server/.shakedown/runs/2/5/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:27330","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"5","SHAKEDOWN_RUN":"2","SHAKEDOWN_STEPS":"3","STEP_SECONDS":"1"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/2/5/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/2/5/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: *id014
  server/.shakedown/runs/2/5/attempt-1/host-0.log: *id018
  server/.shakedown/runs/2/5/attempt-1/host-0.result.json: |
    {"ended_ms":1798286023305,"env":{"STEP_SECONDS":"1"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":17},{"lines":1,"ms":37}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3731456,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286023267,"status":0,"stopped_by":""}
  server/.shakedown/runs/2/5/provenance.json: *id019
  server/.shakedown/runs/2/5/shared/step: |
    3
  server/.shakedown/runs/2/owner.lock: ''
  server/.shakedown/runs/3/6/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:22428","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"6","SHAKEDOWN_RUN":"3","SHAKEDOWN_STEPS":"3","STEP_SECONDS":"1"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/3/6/shared","slices":1,"source":"@FOLDER@/server/.shakedown/runs/3/sources/c1360b57d1b1","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/3/6/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: *id014
  server/.shakedown/runs/3/6/attempt-1/host-0.log: *id018
  server/.shakedown/runs/3/6/attempt-1/host-0.result.json: |
    {"ended_ms":1798286023613,"env":{"STEP_SECONDS":"1"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":6},{"lines":1,"ms":17}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3739648,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286023595,"status":0,"stopped_by":""}
  server/.shakedown/runs/3/6/provenance.json: |
    {
     "setup": "",
     "run": "bash train.sh",
     "env": {
      "STEP_SECONDS": "1"
     },
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "",
     "image": "",
     "git": {
      "commit": "c1360b57d1b1901885c36dc77d43e90910489c73",
      "branch": "",
      "dirty": false
     },
     "machines": [
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "argcomplete": "2.0.0",
      "blinker": "1.5",
      "crcmod": "1.7",
      "cryptography": "38.0.4",
      "dbus-python": "1.3.2",
      "distro": "1.8.0",
      "httplib2": "0.20.4",
      "lazr-restfulclient": "0.14.5",
      "lazr-uri": "1.0.6",
      "oauthlib": "3.2.2",
      "perf": "0.1",
      "pip": "23.0.1",
      "pygments": "2.14.0",
      "pygobject": "3.42.2",
      "pyjwt": "2.6.0",
      "pyopenssl": "23.0.0",
      "pyparsing": "3.0.9",
      "python-apt": "2.6.0",
      "pyyaml": "6.0",
      "setuptools": "66.1.1",
      "six": "1.16.0",
      "toml": "0.10.2",
      "wadllib": "1.3.6",
      "wheel": "0.38.4",
      "xmltodict": "0.13.0",
      "yq": "3.1.0"
     }
    }
  server/.shakedown/runs/3/6/shared/step: |
    3
  server/.shakedown/runs/3/7/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:26914","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"7","SHAKEDOWN_RUN":"3","SHAKEDOWN_STEPS":"3","STEP_SECONDS":"0.5"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/3/7/shared","slices":1,"source":"@FOLDER@/server/.shakedown/runs/3/sources/c1360b57d1b1","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/3/7/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: *id014
  server/.shakedown/runs/3/7/attempt-1/host-0.log: *id017
  server/.shakedown/runs/3/7/attempt-1/host-0.result.json: |
    {"ended_ms":1798286023683,"env":{"STEP_SECONDS":"0.5"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":13},{"lines":1,"ms":27}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3440640,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286023656,"status":0,"stopped_by":""}
  server/.shakedown/runs/3/7/provenance.json: |
    {
     "setup": "",
     "run": "bash train.sh",
     "env": {
      "STEP_SECONDS": "0.5"
     },
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "",
     "image": "",
     "git": {
      "commit": "c1360b57d1b1901885c36dc77d43e90910489c73",
      "branch": "",
      "dirty": false
     },
     "machines": [
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "argcomplete": "2.0.0",
      "blinker": "1.5",
      "crcmod": "1.7",
      "cryptography": "38.0.4",
      "dbus-python": "1.3.2",
      "distro": "1.8.0",
      "httplib2": "0.20.4",
      "lazr-restfulclient": "0.14.5",
      "lazr-uri": "1.0.6",
      "oauthlib": "3.2.2",
      "perf": "0.1",
      "pip": "23.0.1",
      "pygments": "2.14.0",
      "pygobject": "3.42.2",
      "pyjwt": "2.6.0",
      "pyopenssl": "23.0.0",
      "pyparsing": "3.0.9",
      "python-apt": "2.6.0",
      "pyyaml": "6.0",
      "setuptools": "66.1.1",
      "six": "1.16.0",
      "toml": "0.10.2",
      "wadllib": "1.3.6",
      "wheel": "0.38.4",
      "xmltodict": "0.13.0",
      "yq": "3.1.0"
     }
    }
  server/.shakedown/runs/3/7/shared/step: |
    3
  server/.shakedown/runs/3/bisection.json: '{"mixes":[[2147483647],[0]],"waypoints":[[0,{"list":[{"value":"1","moment":0,"note":""}],"problem":""}]]}'
  server/.shakedown/runs/3/owner.lock: ''
  server/.shakedown/runs/4/10/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:24434","env":{"JAX_ENABLE_COMPILATION_CACHE":"false","SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_DUMP_HLO":"# Runs before a job's script under `run --against`, and makes XLA dump its programs into the host's output folder.\n# shellcheck shell=bash\nexport SHAKEDOWN_HLO=\"$SHAKEDOWN_OUTPUT/hlo\"\nmkdir -p \"$SHAKEDOWN_HLO/.site\"\nprintf '%s' \"$SHAKEDOWN_SITECUSTOMIZE\" >\"$SHAKEDOWN_HLO/.site/$$.tmp\"\nmv \"$SHAKEDOWN_HLO/.site/$$.tmp\" \"$SHAKEDOWN_HLO/.site/sitecustomize.py\"\nexport PYTHONPATH=\"$SHAKEDOWN_HLO/.site${PYTHONPATH:+:$PYTHONPATH}\"\nexport XLA_FLAGS=\"${XLA_FLAGS:+$XLA_FLAGS }--xla_dump_to=\\\"$SHAKEDOWN_HLO\\\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true\"\nunset SHAKEDOWN_DUMP_HLO SHAKEDOWN_SITECUSTOMIZE\n","SHAKEDOWN_JOB":"10","SHAKEDOWN_RUN":"4","SHAKEDOWN_SITECUSTOMIZE":"\"\"\"Keeps HLO dumps on when a workload sets XLA_FLAGS itself, and gives each process a folder of its own.\"\"\"\n\nimport importlib.machinery\nimport importlib.util\nimport os\nimport sys\nfrom typing import Any\n\n\ndef keep_dumps_on(folder: str) -> None:\n    ours = os.fsencode(f' --xla_dump_to=\"{folder}\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true')\n    plain_putenv = os.putenv\n\n    def putenv(name: Any, value: Any) -> None:\n        plain_putenv(name, os.fsencode(value) + ours if os.fsencode(name) == b\"XLA_FLAGS\" else value)\n\n    os.putenv = putenv\n    putenv(\"XLA_FLAGS\", os.environ.get(\"XLA_FLAGS\", \"\"))\n\n\ndef run_the_one_that_this_hides() -> None:\n    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(__file__)]\n    spec = importlib.machinery.PathFinder.find_spec(\"sitecustomize\")\n    if spec and spec.loader:\n        spec.loader.exec_module(importlib.util.module_from_spec(spec))\n\n\nif \"SHAKEDOWN_HLO\" in os.environ:\n    keep_dumps_on(os.path.join(os.environ[\"SHAKEDOWN_HLO\"], f\"python-{os.getpid()}\"))\nrun_the_one_that_this_hides()\n","SHAKEDOWN_STEPS":"5","STEP_SECONDS":"0.5"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/4/10/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/4/10/attempt-1/host-0/hlo/.site/sitecustomize.py: *id020
  server/.shakedown/runs/4/10/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: *id014
  server/.shakedown/runs/4/10/attempt-1/host-0.log: |
    up
    completed step: 3, seconds: 0.5, loss: 97
    completed step: 4, seconds: 0.5, loss: 96
    score=7
  server/.shakedown/runs/4/10/attempt-1/host-0.result.json: |
    {"ended_ms":1798286024256,"env":{"JAX_ENABLE_COMPILATION_CACHE":"false","STEP_SECONDS":"0.5","XLA_FLAGS":"--xla_dump_to=\"$SHAKEDOWN_OUTPUT/hlo\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":22},{"lines":1,"ms":40}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3903488,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{"argcomplete":"2.0.0","blinker":"1.5","crcmod":"1.7","cryptography":"38.0.4","dbus-python":"1.3.2","distro":"1.8.0","httplib2":"0.20.4","lazr-restfulclient":"0.14.5","lazr-uri":"1.0.6","oauthlib":"3.2.2","perf":"0.1","pip":"23.0.1","pygments":"2.14.0","pygobject":"3.42.2","pyjwt":"2.6.0","pyopenssl":"23.0.0","pyparsing":"3.0.9","python-apt":"2.6.0","pyyaml":"6.0","setuptools":"66.1.1","six":"1.16.0","toml":"0.10.2","wadllib":"1.3.6","wheel":"0.38.4","xmltodict":"0.13.0","yq":"3.1.0"},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"stack_changed":true,"stack_observed":false,"started_ms":1798286024215,"status":0,"stopped_by":""}
  server/.shakedown/runs/4/10/provenance.json: &id021 |
    {
     "setup": "",
     "run": "eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh",
     "env": {
      "JAX_ENABLE_COMPILATION_CACHE": "false",
      "STEP_SECONDS": "0.5",
      "XLA_FLAGS": "--xla_dump_to=\"$SHAKEDOWN_OUTPUT/hlo\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true"
     },
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "",
     "image": "",
     "git": {
      "commit": "c1360b57d1b1901885c36dc77d43e90910489c73",
      "branch": "main",
      "dirty": false
     },
     "machines": [
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "argcomplete": "2.0.0",
      "blinker": "1.5",
      "crcmod": "1.7",
      "cryptography": "38.0.4",
      "dbus-python": "1.3.2",
      "distro": "1.8.0",
      "httplib2": "0.20.4",
      "lazr-restfulclient": "0.14.5",
      "lazr-uri": "1.0.6",
      "oauthlib": "3.2.2",
      "perf": "0.1",
      "pip": "23.0.1",
      "pygments": "2.14.0",
      "pygobject": "3.42.2",
      "pyjwt": "2.6.0",
      "pyopenssl": "23.0.0",
      "pyparsing": "3.0.9",
      "python-apt": "2.6.0",
      "pyyaml": "6.0",
      "setuptools": "66.1.1",
      "six": "1.16.0",
      "toml": "0.10.2",
      "wadllib": "1.3.6",
      "wheel": "0.38.4",
      "xmltodict": "0.13.0",
      "yq": "3.1.0"
     }
    }
  server/.shakedown/runs/4/10/shared/step: |
    5
  server/.shakedown/runs/4/8/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:28792","env":{"JAX_ENABLE_COMPILATION_CACHE":"false","SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_DUMP_HLO":"# Runs before a job's script under `run --against`, and makes XLA dump its programs into the host's output folder.\n# shellcheck shell=bash\nexport SHAKEDOWN_HLO=\"$SHAKEDOWN_OUTPUT/hlo\"\nmkdir -p \"$SHAKEDOWN_HLO/.site\"\nprintf '%s' \"$SHAKEDOWN_SITECUSTOMIZE\" >\"$SHAKEDOWN_HLO/.site/$$.tmp\"\nmv \"$SHAKEDOWN_HLO/.site/$$.tmp\" \"$SHAKEDOWN_HLO/.site/sitecustomize.py\"\nexport PYTHONPATH=\"$SHAKEDOWN_HLO/.site${PYTHONPATH:+:$PYTHONPATH}\"\nexport XLA_FLAGS=\"${XLA_FLAGS:+$XLA_FLAGS }--xla_dump_to=\\\"$SHAKEDOWN_HLO\\\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true\"\nunset SHAKEDOWN_DUMP_HLO SHAKEDOWN_SITECUSTOMIZE\n","SHAKEDOWN_JOB":"8","SHAKEDOWN_RUN":"4","SHAKEDOWN_SITECUSTOMIZE":"\"\"\"Keeps HLO dumps on when a workload sets XLA_FLAGS itself, and gives each process a folder of its own.\"\"\"\n\nimport importlib.machinery\nimport importlib.util\nimport os\nimport sys\nfrom typing import Any\n\n\ndef keep_dumps_on(folder: str) -> None:\n    ours = os.fsencode(f' --xla_dump_to=\"{folder}\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true')\n    plain_putenv = os.putenv\n\n    def putenv(name: Any, value: Any) -> None:\n        plain_putenv(name, os.fsencode(value) + ours if os.fsencode(name) == b\"XLA_FLAGS\" else value)\n\n    os.putenv = putenv\n    putenv(\"XLA_FLAGS\", os.environ.get(\"XLA_FLAGS\", \"\"))\n\n\ndef run_the_one_that_this_hides() -> None:\n    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(__file__)]\n    spec = importlib.machinery.PathFinder.find_spec(\"sitecustomize\")\n    if spec and spec.loader:\n        spec.loader.exec_module(importlib.util.module_from_spec(spec))\n\n\nif \"SHAKEDOWN_HLO\" in os.environ:\n    keep_dumps_on(os.path.join(os.environ[\"SHAKEDOWN_HLO\"], f\"python-{os.getpid()}\"))\nrun_the_one_that_this_hides()\n","SHAKEDOWN_STEPS":"3","STEP_SECONDS":"0.5"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/4/8/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/4/8/attempt-1/host-0/hlo/.site/sitecustomize.py: *id020
  server/.shakedown/runs/4/8/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: *id014
  server/.shakedown/runs/4/8/attempt-1/host-0.log: *id017
  server/.shakedown/runs/4/8/attempt-1/host-0.result.json: |
    {"ended_ms":1798286023943,"env":{"JAX_ENABLE_COMPILATION_CACHE":"false","STEP_SECONDS":"0.5","XLA_FLAGS":"--xla_dump_to=\"$SHAKEDOWN_OUTPUT/hlo\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":11},{"lines":1,"ms":17}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3739648,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{"argcomplete":"2.0.0","blinker":"1.5","crcmod":"1.7","cryptography":"38.0.4","dbus-python":"1.3.2","distro":"1.8.0","httplib2":"0.20.4","lazr-restfulclient":"0.14.5","lazr-uri":"1.0.6","oauthlib":"3.2.2","perf":"0.1","pip":"23.0.1","pygments":"2.14.0","pygobject":"3.42.2","pyjwt":"2.6.0","pyopenssl":"23.0.0","pyparsing":"3.0.9","python-apt":"2.6.0","pyyaml":"6.0","setuptools":"66.1.1","six":"1.16.0","toml":"0.10.2","wadllib":"1.3.6","wheel":"0.38.4","xmltodict":"0.13.0","yq":"3.1.0"},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"stack_changed":true,"stack_observed":false,"started_ms":1798286023924,"status":0,"stopped_by":""}
  server/.shakedown/runs/4/8/diff.md: |
    ## ❌ different: HEAD\~ → train

    | Part | Verdict | Finding |
    | --- | --- | --- |
    | HLO | ❌ different | jit\_step |
    | Loss | ✅ same | bit-identical as logged, over 3 steps |
    | Resume | ✅ same | resumed at step 3 and ran to step 4; the loss carried on from 98 to 97 |
    | Speed |  | 1 run before and 1 after: too few runs to say (3 of each are needed) |
    | Changed |  | commit suite: 9d745239f6c9b4563659bcde2b835f1acaecaa66 → c1360b57d1b1901885c36dc77d43e90910489c73 |

    <details open><summary>HLO</summary>

    **opcode: cosine → sine**

    ```diff
    - y = f32[4] cosine(x)
    + y = f32[4] sine(x)
      at model.py:3, jit(step)/wave
    ```

    | jit\_step | before | after |
    | --- | ---: | ---: |
    | FLOPs | 4 | 4 |
    | fusions | 0 | 0 |

    </details>

    <details><summary>Speed</summary>

    | metric | before | after | change |
    | --- | ---: | ---: | ---: |
    | step\_time | 0.5 s | 0.5 s | +0.0% |
    | time\_to\_first\_step | 0.046 s | 0.017 s | -63.0% |
    | peak\_memory | 3.7 MiB | 3.6 MiB | -4.3% |

    </details>
  server/.shakedown/runs/4/8/provenance.json: *id021
  server/.shakedown/runs/4/8/shared/step: |
    3
  server/.shakedown/runs/4/9/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:28889","env":{"JAX_ENABLE_COMPILATION_CACHE":"false","SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_DUMP_HLO":"# Runs before a job's script under `run --against`, and makes XLA dump its programs into the host's output folder.\n# shellcheck shell=bash\nexport SHAKEDOWN_HLO=\"$SHAKEDOWN_OUTPUT/hlo\"\nmkdir -p \"$SHAKEDOWN_HLO/.site\"\nprintf '%s' \"$SHAKEDOWN_SITECUSTOMIZE\" >\"$SHAKEDOWN_HLO/.site/$$.tmp\"\nmv \"$SHAKEDOWN_HLO/.site/$$.tmp\" \"$SHAKEDOWN_HLO/.site/sitecustomize.py\"\nexport PYTHONPATH=\"$SHAKEDOWN_HLO/.site${PYTHONPATH:+:$PYTHONPATH}\"\nexport XLA_FLAGS=\"${XLA_FLAGS:+$XLA_FLAGS }--xla_dump_to=\\\"$SHAKEDOWN_HLO\\\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true\"\nunset SHAKEDOWN_DUMP_HLO SHAKEDOWN_SITECUSTOMIZE\n","SHAKEDOWN_JOB":"9","SHAKEDOWN_RUN":"4","SHAKEDOWN_SITECUSTOMIZE":"\"\"\"Keeps HLO dumps on when a workload sets XLA_FLAGS itself, and gives each process a folder of its own.\"\"\"\n\nimport importlib.machinery\nimport importlib.util\nimport os\nimport sys\nfrom typing import Any\n\n\ndef keep_dumps_on(folder: str) -> None:\n    ours = os.fsencode(f' --xla_dump_to=\"{folder}\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true')\n    plain_putenv = os.putenv\n\n    def putenv(name: Any, value: Any) -> None:\n        plain_putenv(name, os.fsencode(value) + ours if os.fsencode(name) == b\"XLA_FLAGS\" else value)\n\n    os.putenv = putenv\n    putenv(\"XLA_FLAGS\", os.environ.get(\"XLA_FLAGS\", \"\"))\n\n\ndef run_the_one_that_this_hides() -> None:\n    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != os.path.dirname(__file__)]\n    spec = importlib.machinery.PathFinder.find_spec(\"sitecustomize\")\n    if spec and spec.loader:\n        spec.loader.exec_module(importlib.util.module_from_spec(spec))\n\n\nif \"SHAKEDOWN_HLO\" in os.environ:\n    keep_dumps_on(os.path.join(os.environ[\"SHAKEDOWN_HLO\"], f\"python-{os.getpid()}\"))\nrun_the_one_that_this_hides()\n","SHAKEDOWN_STEPS":"3","STEP_SECONDS":"0.5"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/4/9/shared","slices":1,"source":"@FOLDER@/server/.shakedown/runs/4/against/tree","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/4/9/attempt-1/host-0/hlo/.site/sitecustomize.py: *id020
  server/.shakedown/runs/4/9/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: &id022 |
    HloModule jit_step
    ENTRY main {
      x = f32[4] parameter(0)
      ROOT y = f32[4] cosine(x), metadata={op_name="jit(step)/wave" source_file="model.py" source_line=3}
    }
  server/.shakedown/runs/4/9/attempt-1/host-0.log: *id017
  server/.shakedown/runs/4/9/attempt-1/host-0.result.json: |
    {"ended_ms":1798286024133,"env":{"JAX_ENABLE_COMPILATION_CACHE":"false","STEP_SECONDS":"0.5","XLA_FLAGS":"--xla_dump_to=\"$SHAKEDOWN_OUTPUT/hlo\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":22},{"lines":1,"ms":46}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3907584,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{"argcomplete":"2.0.0","blinker":"1.5","crcmod":"1.7","cryptography":"38.0.4","dbus-python":"1.3.2","distro":"1.8.0","httplib2":"0.20.4","lazr-restfulclient":"0.14.5","lazr-uri":"1.0.6","oauthlib":"3.2.2","perf":"0.1","pip":"23.0.1","pygments":"2.14.0","pygobject":"3.42.2","pyjwt":"2.6.0","pyopenssl":"23.0.0","pyparsing":"3.0.9","python-apt":"2.6.0","pyyaml":"6.0","setuptools":"66.1.1","six":"1.16.0","toml":"0.10.2","wadllib":"1.3.6","wheel":"0.38.4","xmltodict":"0.13.0","yq":"3.1.0"},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"stack_changed":true,"stack_observed":false,"started_ms":1798286024087,"status":0,"stopped_by":""}
  server/.shakedown/runs/4/9/provenance.json: |
    {
     "setup": "",
     "run": "eval \"$SHAKEDOWN_DUMP_HLO\"; bash train.sh",
     "env": {
      "JAX_ENABLE_COMPILATION_CACHE": "false",
      "STEP_SECONDS": "0.5",
      "XLA_FLAGS": "--xla_dump_to=\"$SHAKEDOWN_OUTPUT/hlo\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true"
     },
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "",
     "image": "",
     "git": {
      "commit": "9d745239f6c9b4563659bcde2b835f1acaecaa66",
      "branch": "",
      "dirty": false
     },
     "machines": [
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "argcomplete": "2.0.0",
      "blinker": "1.5",
      "crcmod": "1.7",
      "cryptography": "38.0.4",
      "dbus-python": "1.3.2",
      "distro": "1.8.0",
      "httplib2": "0.20.4",
      "lazr-restfulclient": "0.14.5",
      "lazr-uri": "1.0.6",
      "oauthlib": "3.2.2",
      "perf": "0.1",
      "pip": "23.0.1",
      "pygments": "2.14.0",
      "pygobject": "3.42.2",
      "pyjwt": "2.6.0",
      "pyopenssl": "23.0.0",
      "pyparsing": "3.0.9",
      "python-apt": "2.6.0",
      "pyyaml": "6.0",
      "setuptools": "66.1.1",
      "six": "1.16.0",
      "toml": "0.10.2",
      "wadllib": "1.3.6",
      "wheel": "0.38.4",
      "xmltodict": "0.13.0",
      "yq": "3.1.0"
     }
    }
  server/.shakedown/runs/4/9/shared/step: |
    3
  server/.shakedown/runs/4/against/baseline.json: '{"reference":"HEAD~","repeats":1,"tolerance":0.0001,"modules":[],"commit":"9d745239f6c9b4563659bcde2b835f1acaecaa66","repository":"@FOLDER@/server","jobs":{"train":{"name":"train","test":"train","stack":{"name":"system","pre":false},"target":{"name":"local","backend":"local"},"hosts":1,"slices":1,"processes":1,"mpi":false,"source":".","run":"bash
    train.sh","env":{"STEP_SECONDS":"0.5"},"collect_exclude":["*.tmp"],"steps":3,"warmup":0,"resume_steps":5,"timeout":7200000,"retries":2,"confirm":1,"metrics":{"score":{"pattern":"score=(\\d+)","better":"higher","aggregate":"max"}},"expect":{"loss":{"max":100.0}},"owner":"perf-team","tags":["training"]}}}'
  server/.shakedown/runs/4/against/tree/.git/HEAD: |
    9d745239f6c9b4563659bcde2b835f1acaecaa66
  server/.shakedown/runs/4/against/tree/.git/index: !!binary |
    RElSQwAAAAIAAAAGay+qxzEdR7hrL6rHMR1HuAAA/gAAnSf7AACBpAAAAAAAAAAAAAAASYTsYwpI
    Hb87BMAks7FA/Ft3icN3AAhjaGVjay5zaAAAay+qxzEdR7hrL6rHMR1HuAAA/gAAnSf8AACBpAAA
    AAAAAAAAAAAAb26V6EOK0LBlIXokmRo12oJXDzBqAAdob2xkLnNoAAAAay+qxzEdR7hrL6rHMR1H
    uAAA/gAAnSf9AACBpAAAAAAAAAAAAAAAqAabMSms4bkDwmxFqscNfGPVdp9BAAlqdW5pdC54bWwA
    ay+qxzEdR7hrL6rHMR1HuAAA/gAAnSf+AACBpAAAAAAAAAAAAAAFOaxkBtvN3njlhCSZdsGgkLWo
    hgtaAA5zaGFrZWRvd24ueWFtbAAAAABrL6rHMR1HuGsvqscxHUe4AAD+AACdJ/8AAIGkAAAAAAAA
    AAAAAACijfwdpLs/yb0xotkcWvVy/yKFYbsACHN0ZXAuaGxvAABrL6rHMR1HuGsvqscxHUe4AAD+
    AACdKAAAAIGkAAAAAAAAAAAAAAGWgrJoDdj8AE8/1BC+iuMvzg0H/rwACHRyYWluLnNoAABUUkVF
    AAAAGQA2IDAKnfyOAwgVSVREJDvhIMU6io5XIgjFA+IecxJR2VD5gtrVge72KBElTw==
  server/.shakedown/runs/4/against/tree/.git/objects/info/alternates: |
    @FOLDER@/server/.git/objects
  server/.shakedown/runs/4/against/tree/check.sh: |
    #!/bin/bash
    echo "ModuleNotFoundError: No module named 'kernels'"
    exit 1
  server/.shakedown/runs/4/against/tree/hold.sh: |
    #!/bin/bash
    # Waits while the file that HOLD names exists.
    echo up
    while [[ -e ${HOLD-} ]]; do sleep 0.1; done
  server/.shakedown/runs/4/against/tree/junit.xml: *id012
  server/.shakedown/runs/4/against/tree/shakedown.yaml: *id013
  server/.shakedown/runs/4/against/tree/step.hlo: *id022
  server/.shakedown/runs/4/against/tree/train.sh: *id015
  server/.shakedown/runs/4/diff.md: |+
    ## ❌ different: HEAD\~ → train

    | Part | Verdict | Finding |
    | --- | --- | --- |
    | HLO | ❌ different | jit\_step |
    | Loss | ✅ same | bit-identical as logged, over 3 steps |
    | Resume | ✅ same | resumed at step 3 and ran to step 4; the loss carried on from 98 to 97 |
    | Speed |  | 1 run before and 1 after: too few runs to say (3 of each are needed) |
    | Changed |  | commit suite: 9d745239f6c9b4563659bcde2b835f1acaecaa66 → c1360b57d1b1901885c36dc77d43e90910489c73 |

    <details open><summary>HLO</summary>

    **opcode: cosine → sine**

    ```diff
    - y = f32[4] cosine(x)
    + y = f32[4] sine(x)
      at model.py:3, jit(step)/wave
    ```

    | jit\_step | before | after |
    | --- | ---: | ---: |
    | FLOPs | 4 | 4 |
    | fusions | 0 | 0 |

    </details>

    <details><summary>Speed</summary>

    | metric | before | after | change |
    | --- | ---: | ---: | ---: |
    | step\_time | 0.5 s | 0.5 s | +0.0% |
    | time\_to\_first\_step | 0.046 s | 0.017 s | -63.0% |
    | peak\_memory | 3.7 MiB | 3.6 MiB | -4.3% |

    </details>

  server/.shakedown/runs/4/owner.lock: ''
  server/.shakedown/runs/5/11/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:26349","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"11","SHAKEDOWN_RUN":"5"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","@FOLDER@/cache/stacks/environments/d81b3332eda344e3/c00001/lib/python3.11/site-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798286025.488002416 "},"mpi":false,"one_machine":true,"processes":1,"run":"env | grep -o ^SHAKEDOWN_[A-Z]*= | sort; echo data >\"$SHAKEDOWN_SHARED/data\"","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/5/11/shared","slices":1,"source":"@FOLDER@/server","stack_folder":"@FOLDER@/cache/stacks/environments/d81b3332eda344e3/c00001","timeout_ms":0,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/5/11/attempt-1/host-0.log: *id023
  server/.shakedown/runs/5/11/attempt-1/host-0.result.json: |
    {"ended_ms":1798286025804,"env":{},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":116}],"machine":"@HOST@","out_of_memory":false,"peak_memory":2969600,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286025687,"status":0,"stopped_by":""}
  server/.shakedown/runs/5/11/provenance.json: *id024
  server/.shakedown/runs/5/11/shared/data: |
    data
  server/.shakedown/runs/5/owner.lock: ''
  server/.shakedown/runs/6/12/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:21557","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"12","SHAKEDOWN_RUN":"6","SHAKEDOWN_STEPS":"3","STEP_SECONDS":"0.5"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/6/12/shared","slices":1,"source":"@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/6/12/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: *id014
  server/.shakedown/runs/6/12/attempt-1/host-0.log: *id017
  server/.shakedown/runs/6/12/attempt-1/host-0.result.json: |
    {"ended_ms":1798286027209,"env":{"STEP_SECONDS":"0.5"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":29},{"lines":1,"ms":46}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3780608,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286027162,"status":0,"stopped_by":""}
  server/.shakedown/runs/6/12/provenance.json: *id025
  server/.shakedown/runs/6/12/shared/step: |
    3
  server/.shakedown/runs/6/13/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:29550","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"13","SHAKEDOWN_RUN":"6"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash check.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/6/13/shared","slices":1,"source":"@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73","stack_folder":"","timeout_ms":0,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/6/13/attempt-1/failure.json: &id026 |
    {
     "blame": "stack",
     "cause": "missing-module",
     "host": 0,
     "rank": null,
     "hint": "A package or a library is not in the stack. Add it, or check which environment the job runs in.",
     "evidence": [
      {
       "file": "host-0.log",
       "line": 1,
       "text": "ModuleNotFoundError: No module named 'kernels'"
      }
     ]
    }
  server/.shakedown/runs/6/13/attempt-1/host-0.log: |
    ModuleNotFoundError: No module named 'kernels'
  server/.shakedown/runs/6/13/attempt-1/host-0.result.json: |
    {"ended_ms":1798286027187,"env":{},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":16}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3067904,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286027167,"status":1,"stopped_by":""}
  server/.shakedown/runs/6/13/provenance.json: &id027 |
    {
     "setup": "",
     "run": "bash check.sh",
     "env": {},
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "",
     "image": "",
     "git": {
      "commit": "c1360b57d1b1901885c36dc77d43e90910489c73",
      "branch": "main",
      "dirty": false
     },
     "machines": [
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "argcomplete": "2.0.0",
      "blinker": "1.5",
      "crcmod": "1.7",
      "cryptography": "38.0.4",
      "dbus-python": "1.3.2",
      "distro": "1.8.0",
      "httplib2": "0.20.4",
      "lazr-restfulclient": "0.14.5",
      "lazr-uri": "1.0.6",
      "oauthlib": "3.2.2",
      "perf": "0.1",
      "pip": "23.0.1",
      "pygments": "2.14.0",
      "pygobject": "3.42.2",
      "pyjwt": "2.6.0",
      "pyopenssl": "23.0.0",
      "pyparsing": "3.0.9",
      "python-apt": "2.6.0",
      "pyyaml": "6.0",
      "setuptools": "66.1.1",
      "six": "1.16.0",
      "toml": "0.10.2",
      "wadllib": "1.3.6",
      "wheel": "0.38.4",
      "xmltodict": "0.13.0",
      "yq": "3.1.0"
     }
    }
  server/.shakedown/runs/6/owner.lock: ''
  server/.shakedown/runs/7/14/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:26188","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"14","SHAKEDOWN_RUN":"7"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash check.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/7/14/shared","slices":1,"source":"@FOLDER@/server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73","stack_folder":"","timeout_ms":0,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/7/14/attempt-1/failure.json: *id026
  server/.shakedown/runs/7/14/attempt-1/host-0.log: |
    ModuleNotFoundError: No module named 'kernels'
  server/.shakedown/runs/7/14/attempt-1/host-0.result.json: |
    {"ended_ms":1798286027543,"env":{},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":10}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3133440,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286027532,"status":1,"stopped_by":""}
  server/.shakedown/runs/7/14/provenance.json: *id027
  server/.shakedown/runs/7/owner.lock: ''
  server/.shakedown/runs/8/15/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:25925","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"15","SHAKEDOWN_RUN":"8","SHAKEDOWN_STEPS":"3","STEP_SECONDS":"0.5"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/8/15/shared","slices":1,"source":"@FOLDER@/server/.shakedown/pulls/3-64a6cb818891ac5b0049b43fc7115a09778c0555","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/8/15/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: *id014
  server/.shakedown/runs/8/15/attempt-1/host-0.log: *id017
  server/.shakedown/runs/8/15/attempt-1/host-0.result.json: |
    {"ended_ms":1798286028447,"env":{"STEP_SECONDS":"0.5"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":15},{"lines":1,"ms":48}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3743744,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286028398,"status":0,"stopped_by":""}
  server/.shakedown/runs/8/15/provenance.json: |
    {
     "setup": "",
     "run": "bash train.sh",
     "env": {
      "STEP_SECONDS": "0.5"
     },
     "python": "3.11.2",
     "changed_during_job": [],
     "lock": "",
     "image": "",
     "git": {
      "commit": "64a6cb818891ac5b0049b43fc7115a09778c0555",
      "branch": "pull/3",
      "dirty": false
     },
     "machines": [
      "@HOST@"
     ],
     "hardware": "Intel(R) Xeon(R) Processor @ 2.00GHz, 2 cores, 24 GiB",
     "packages": {
      "argcomplete": "2.0.0",
      "blinker": "1.5",
      "crcmod": "1.7",
      "cryptography": "38.0.4",
      "dbus-python": "1.3.2",
      "distro": "1.8.0",
      "httplib2": "0.20.4",
      "lazr-restfulclient": "0.14.5",
      "lazr-uri": "1.0.6",
      "oauthlib": "3.2.2",
      "perf": "0.1",
      "pip": "23.0.1",
      "pygments": "2.14.0",
      "pygobject": "3.42.2",
      "pyjwt": "2.6.0",
      "pyopenssl": "23.0.0",
      "pyparsing": "3.0.9",
      "python-apt": "2.6.0",
      "pyyaml": "6.0",
      "setuptools": "66.1.1",
      "six": "1.16.0",
      "toml": "0.10.2",
      "wadllib": "1.3.6",
      "wheel": "0.38.4",
      "xmltodict": "0.13.0",
      "yq": "3.1.0"
     }
    }
  server/.shakedown/runs/8/15/shared/step: |
    3
  server/.shakedown/runs/8/owner.lock: ''
  server/.shakedown/runs/9/16/attempt-1/attempt.json: |
    {"coordinator":"127.0.0.1:24041","env":{"SHAKEDOWN_ATTEMPT":"1","SHAKEDOWN_JOB":"16","SHAKEDOWN_RUN":"9","SHAKEDOWN_STEPS":"3","STEP_SECONDS":"0.5"},"hosts":1,"known_stack":{"folders":["/usr/lib/python311.zip","/usr/lib/python3.11","/usr/lib/python3.11/lib-dynload","/usr/local/lib/python3.11/dist-packages","/usr/lib/python3/dist-packages"],"packages":{},"python":"3.11.2","stamp":"-1778311762.0 1750775795.0 1798283654.228104736 1798283654.237035044 "},"mpi":false,"one_machine":true,"processes":1,"run":"bash train.sh","secrets":[],"setup":"","shared":"@FOLDER@/server/.shakedown/runs/9/16/shared","slices":1,"source":"@FOLDER@/server/.shakedown/pulls/5-c8ffaee6f097544a5d0e44311c9e63353bdef3cd","stack_folder":"","timeout_ms":7200000,"token":"","unset":[],"workdir":""}
  server/.shakedown/runs/9/16/attempt-1/host-0/hlo/module_0001.jit_step.cpu_after_optimizations.txt: *id014
  server/.shakedown/runs/9/16/attempt-1/host-0.log: *id017
  server/.shakedown/runs/9/16/attempt-1/host-0.result.json: |
    {"ended_ms":1798286030266,"env":{"STEP_SECONDS":"0.5"},"error":"","hardware":"","in_setup":false,"line_times":[{"lines":0,"ms":22},{"lines":1,"ms":457}],"machine":"@HOST@","out_of_memory":false,"peak_memory":3821568,"setup_ms":0,"signal":0,"stack":{"folders":[],"packages":{},"python":"","stamp":""},"stack_after":{"folders":[],"packages":{},"python":"","stamp":""},"stack_changed":false,"stack_observed":false,"started_ms":1798286029808,"status":0,"stopped_by":""}
  server/.shakedown/runs/9/16/shared/step: |
    3
  server/.shakedown/runs/9/owner.lock: ''
  server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/.git/HEAD: |
    c1360b57d1b1901885c36dc77d43e90910489c73
  server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/.git/index: !!binary |
    RElSQwAAAAIAAAAGay+qyTsgwVprL6rJOyDBWgAA/gAAnWWJAACBpAAAAAAAAAAAAAAASYTsYwpI
    Hb87BMAks7FA/Ft3icN3AAhjaGVjay5zaAAAay+qyTsgwVprL6rJOyDBWgAA/gAAnWWKAACBpAAA
    AAAAAAAAAAAAb26V6EOK0LBlIXokmRo12oJXDzBqAAdob2xkLnNoAAAAay+qyTsgwVprL6rJOyDB
    WgAA/gAAnWWLAACBpAAAAAAAAAAAAAAAqAabMSms4bkDwmxFqscNfGPVdp9BAAlqdW5pdC54bWwA
    ay+qyTsgwVprL6rJOyDBWgAA/gAAnWWMAACBpAAAAAAAAAAAAAAFOaxkBtvN3njlhCSZdsGgkLWo
    hgtaAA5zaGFrZWRvd24ueWFtbAAAAABrL6rJOyDBWmsvqsk7IMFaAAD+AACdZY0AAIGkAAAAAAAA
    AAAAAACgZsTO01ekGdmG6AqJm8HU4mazn9cACHN0ZXAuaGxvAABrL6rJOyDBWmsvqsk7IMFaAAD+
    AACdZY4AAIGkAAAAAAAAAAAAAAGWgrJoDdj8AE8/1BC+iuMvzg0H/rwACHRyYWluLnNoAABUUkVF
    AAAAGQA2IDAKG7YAcPJpzL0VY/g0PEtZb688e1j1gbqPVlDDfz19st/BtaROOE6YMA==
  server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/.git/objects/info/alternates: |
    @FOLDER@/server/.git/objects
  server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/check.sh: |
    #!/bin/bash
    echo "ModuleNotFoundError: No module named 'kernels'"
    exit 1
  server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/hold.sh: |
    #!/bin/bash
    # Waits while the file that HOLD names exists.
    echo up
    while [[ -e ${HOLD-} ]]; do sleep 0.1; done
  server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/junit.xml: *id012
  server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/shakedown.yaml: *id013
  server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/step.hlo: *id014
  server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73/train.sh: *id015
  server/.shakedown/serve/checkouts/c1360b57d1b1901885c36dc77d43e90910489c73.used: ''
  server/.shakedown/serve/lock: ''
  server/.shakedown/stacks/keeping.busy: ''
  server/.shakedown/stacks/last/small-15b1af8ff82c01ba: &id028 |
    {
     "format": 1,
     "locks": [
      {
       "definition": "15b1af8ff82c01ba",
       "resolved": "2026-12-26T11:53:45Z",
       "python": "3.11",
       "platform": "linux/amd64",
       "inputs": "7de5ba3533845a31",
       "indexes": {
        "find_links": [
         "wheels"
        ],
        "no_index": true
       },
       "packages": [
        {
         "name": "lib",
         "version": "1.0",
         "index": "wheels",
         "hashes": [
          "sha256:b3b78f275087dcc7ef81085ce9a53a75f95d7b6b424f4aeead7d5cc58fe7950b"
         ]
        }
       ]
      }
     ]
    }
  server/.shakedown/stacks/locks/d81b3332eda344e3.json: |
    {
     "format": 1,
     "python": "3.11",
     "platform": "linux/amd64",
     "inputs": "7de5ba3533845a31",
     "indexes": {
      "find_links": [
       "wheels"
      ],
      "no_index": true
     },
     "packages": [
      {
       "name": "lib",
       "version": "1.0",
       "index": "wheels",
       "hashes": [
        "sha256:b3b78f275087dcc7ef81085ce9a53a75f95d7b6b424f4aeead7d5cc58fe7950b"
       ]
      }
     ]
    }
  server/.shakedown/stacks/logs/small-2026-12-26-84ec90.log: |
    $ uv --no-progress --color never --no-python-downloads pip compile - --no-header --no-annotate --generate-hashes --emit-index-annotation --output-file @FOLDER@/cache/stacks/scratch/shakedown-NKIpTA/749e282a/pins.txt --python /usr/bin/python3.11 --no-sources --refresh --no-index
    Resolved 1 package in 10ms
    $ uv --no-progress --color never --no-python-downloads venv --quiet --no-project --python /usr/bin/python3.11 @FOLDER@/cache/stacks/environments/d81b3332eda344e3/master
    $ uv --no-progress --color never --no-python-downloads pip install --python @FOLDER@/cache/stacks/environments/d81b3332eda344e3/master/bin/python /usr/share/python-wheels/pip-23.0.1-py3-none-any.whl
    Using Python 3.11.2 environment at: @FOLDER@/cache/stacks/environments/d81b3332eda344e3/master
    Resolved 1 package in 9ms
    Installed 1 package in 139ms
     + pip==23.0.1 (from file:///usr/share/python-wheels/pip-23.0.1-py3-none-any.whl)
    $ uv --no-progress --color never --no-python-downloads pip install --no-deps --python @FOLDER@/cache/stacks/environments/d81b3332eda344e3/master/bin/python -r - --no-index
    Using Python 3.11.2 environment at: @FOLDER@/cache/stacks/environments/d81b3332eda344e3/master
    Resolved 1 package in 1ms
    Installed 1 package in 7ms
     + lib==1.0
    $ @FOLDER@/cache/stacks/environments/d81b3332eda344e3/c00001/bin/python -c 'import faulthandler, sys
    sys.path = [folder for folder in sys.path if folder]  # not the current one
    faulthandler.enable()
    faulthandler.dump_traceback_later(600, exit=True)
    for name in sys.argv[1:]:
        print("import", name, file=sys.stderr, flush=True)
        __import__(name)
    ' lib
    import lib
  server/.shakedown/store.lock: ''
  server/check.sh: |
    #!/bin/bash
    echo "ModuleNotFoundError: No module named 'kernels'"
    exit 1
  server/hold.sh: |
    #!/bin/bash
    # Waits while the file that HOLD names exists.
    echo up
    while [[ -e ${HOLD-} ]]; do sleep 0.1; done
  server/junit.xml: *id012
  server/past.csv: |
    date,step_time
    2025-01-01,0.501
    2025-01-02,0.502
    2025-01-03,0.500
    2025-01-04,0.501
    2025-01-05,0.502
    2025-01-06,0.500
  server/shakedown.locks/small.lock: *id028
  server/shakedown.yaml: *id013
  server/step.hlo: *id014
  server/train.sh: *id015
  server/wheels/lib-1.0-py3-none-any.whl: !!binary |
    UEsDBBQAAAAAAAAAIQBtH9FWFAAAABQAAAAPAAAAbGliL19faW5pdF9fLnB5X192ZXJzaW9uX18g
    PSAnMS4wJwpQSwMEFAAAAAAAAAAhAHACbr0tAAAALQAAABoAAABsaWItMS4wLmRpc3QtaW5mby9N
    RVRBREFUQU1ldGFkYXRhLVZlcnNpb246IDIuMQpOYW1lOiBsaWIKVmVyc2lvbjogMS4wClBLAwQU
    AAAAAAAAACEAcq0arkwAAABMAAAAFwAAAGxpYi0xLjAuZGlzdC1pbmZvL1dIRUVMV2hlZWwtVmVy
    c2lvbjogMS4wCkdlbmVyYXRvcjogdGVzdHMKUm9vdC1Jcy1QdXJlbGliOiB0cnVlClRhZzogcHkz
    LW5vbmUtYW55ClBLAwQUAAAAAAAAACEAh//KJwABAAAAAQAAGAAAAGxpYi0xLjAuZGlzdC1pbmZv
    L1JFQ09SRGxpYi9fX2luaXRfXy5weSxzaGEyNTY9ck1BZnNQNkhiNzVwOTkzRVlxMkVyOTlCd21T
    dGdHMlZSMkZwdFRzQlRpWSwyMApsaWItMS4wLmRpc3QtaW5mby9NRVRBREFUQSxzaGEyNTY9UWot
    aXdmbDIwSVMtazlJSnNNeDBYMmZqQ09WM0JDOUtJXzFpZjEwa2x5NCw0NQpsaWItMS4wLmRpc3Qt
    aW5mby9XSEVFTCxzaGEyNTY9OE1sME9PSFZaZm1FUk13Q3hnMXA4bDJXVkdRaDBvNVhnb3VDSnBB
    VUYwVSw3NgpsaWItMS4wLmRpc3QtaW5mby9SRUNPUkQsLApQSwECFAMUAAAAAAAAACEAbR/RVhQA
    AAAUAAAADwAAAAAAAAAAAAAAgAEAAAAAbGliL19faW5pdF9fLnB5UEsBAhQDFAAAAAAAAAAhAHAC
    br0tAAAALQAAABoAAAAAAAAAAAAAAIABQQAAAGxpYi0xLjAuZGlzdC1pbmZvL01FVEFEQVRBUEsB
    AhQDFAAAAAAAAAAhAHKtGq5MAAAATAAAABcAAAAAAAAAAAAAAIABpgAAAGxpYi0xLjAuZGlzdC1p
    bmZvL1dIRUVMUEsBAhQDFAAAAAAAAAAhAIf/yicAAQAAAAEAABgAAAAAAAAAAAAAAIABJwEAAGxp
    Yi0xLjAuZGlzdC1pbmZvL1JFQ09SRFBLBQYAAAAABAAEABABAABdAgAAAAA=
