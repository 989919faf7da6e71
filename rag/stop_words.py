"""Words that make a sentence or a question, and say nothing of its topic."""

ENGLISH = """
    a about also am an and any anything are aren as at be been being both but by can cannot could couldn d did didn
    do does doesn doing don each else for from get gets getting got had has have haven having he her here him his how
    i if in into is isn it its just ll m many may me might mine much must my myself of on onto or our ours please re
    s shall she should shouldn so some someone something such t than that the their theirs them then there these they
    this those to too us ve very was wasn we were what when where whether which while who whom whose why will with
    won would wouldn you your yours yourself
"""
THAI = """
    กี่ อะไร ไหม มั้ย หรือ หรือไม่ หรือเปล่า เปล่า เหรอ หรอ อย่างไร ยังไง ไง ยัง เท่าไร เท่าไหร่ เท่าใด เมื่อไร เมื่อไหร่ เมื่อใด
    ไหน ที่ไหน แค่ไหน ใคร ทำไม ใด บ้าง ครับ คับ ค่ะ คะ นะ จ้ะ จ้า หน่อย ฉัน ดิฉัน ผม หนู เรา คุณ เขา ที่ ซึ่ง และ กับ ของ ใน
    จาก โดย เพื่อ แก่ แต่ ก็ จะ ได้ ให้ ต้อง มี เป็น คือ ว่า การ ความ นี้ นั้น แล้ว อยู่ ไป มา ถ้า หาก สามารถ อยาก เกี่ยว
    เกี่ยวกับ สำหรับ ด้วย อย่าง ๆ ฯ
"""
CHINESE = """
    的 了 吗 嗎 呢 吧 啊 是 有 在 和 与 與 或 及 我 我们 我們 我的 你 你们 你們 您 他 她 他们 他們 这 這
    那 什么 什麼 怎么 怎麼 怎样 怎樣 如何 多少 多久 几 幾 哪 哪里 哪裡 哪些
    谁 誰 为什么 為什麼 是否 有没有 有沒有 可以 能 会 會 要 请 請 请问 請問 如果 个 個 都 也 就
"""
KOREAN = """
    몇 며칠 무엇 뭐 뭐예요 뭔가요 어떻게 어떤 언제 어디 누구 누가 왜 얼마 얼마나 저 제 제가 나 내 내가
    우리 그 이 및 또는 수 것 할 있나요 있습니까 있어요
    있습니다 있다 되나요 됩니까 됩니다 하나요 합니까 합니다 해야 인가요 입니까 입니다
"""
# With their tones, which tell "có" (have) from "cổ" (share). The last few are also safe without.
VIETNAMESE = """
    là của và có không được tôi mình bạn chúng các những một này đó gì nào đâu nhiêu thì mà ở với để sẽ đã đang khi nếu
    hoặc ạ vậy mấy thế phải khong duoc nhieu nhung
"""

STOP_WORDS = frozenset(f"{ENGLISH} {THAI} {CHINESE} {KOREAN} {VIETNAMESE}".split())
