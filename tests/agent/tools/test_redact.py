from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.tools.web import redact

CONTACTS = [
    "zoë.o'neil+hr@mail.example.co.th",
    "<jo@example.com>",
    "jo [at] example [dot] com",
    "jo at example dot com",
]
CONTACTS += ["สมชาย@ตัวอย่าง.ไทย", "081-234-5678", "+66 81 234 5678", "(415) 555-0132", "0812345678", "02.123.4567"]
CONTACTS += ["๐๘๑๒๓๔๕๖๗๘", "０８１２３４５６７８", "081\u200b234\u20115678", "+44 (0)20 7946 0958", "415-555-2026"]
IDS = ["1-2345-67890-12-3", "1 2345 67890 12 3", "123-45-6789", "QQ 12 34 56 C", "AA1234567", "EMP-00123", "S1234567D"]
IDS += ["4111 1111 1111 1111", "GB29 NWBK 6016 1331 9268 19", "2012 2013 2014 2015"]
PAY = ["$52,000", "52,000", "52000", "52 000", "52.000,50 €", "฿45,000", "45,000 baht", "THB 45000", "85k", "$1.2m"]
PAY += [
    "1.2 million",
    "£18.50",
    "$401k",
    "$2026",
    "2026 baht",
    "50-60k",
    "12 lakh",
    "fifty thousand dollars",
    "USD45000",
]
PAY += ["45,000บาท", "๔๕,๐๐๐ บาท", "3 หมื่น", "สามหมื่นห้าพันบาท", "45,000.-"]


@pytest.mark.parametrize("private", CONTACTS + IDS + PAY)
def test_removes(private):
    assert redact(f"tax on {private} in Thailand") == "tax on in Thailand"


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("salary 2000 tax", "salary tax"),
        ("she earns 950 weekly", "she earns weekly"),
        ("is 18.50 per hour legal", "is per hour legal"),
        ("salary of 401k tax", "salary of tax"),
        ("employee ID 482 dismissal", "employee ID dismissal"),
        ("minimum wage Thailand 2026 400 baht", "minimum wage Thailand 2026"),
        ("เงินเดือน35000เสียภาษีปี 2569", "เงินเดือน เสียภาษีปี 2569"),
        ("ค่าจ้างวันละ 400 โทร0812345678", "ค่าจ้างวันละ โทร"),
        ("ติดต่อjo@example.comเรื่องลา", "ติดต่อ เรื่องลา"),
        ("section 118 severance on 90,000", "section 118 severance on"),
    ],
)
def test_reads_a_number_by_its_neighbours(query, sent):
    assert redact(query) == sent


@pytest.mark.parametrize(
    "query",
    [
        f"minimum wage {date.today().year}",
        f"ค่าแรงขั้นต่ำ {date.today().year + 543} มาตรา 118",
        "401k and 403(b) limits 2025-2026",
        "Labour Protection Act B.E. 2541 section 118",
        "29 CFR 825.110 and 42 U.S.C. § 12112",
        "Regulation (EU) 2016/679 article 17",
        "Directive 2003/88/EC",
        "ISO 45001, ISO9001 and Form 1099",
        "W-2, I-9, H-1B, P45, COVID-19, FY2026",
        "overtime pay 1.5 times after 40 hours a week",
        "severance pay 400 days after 20 years",
        "FMLA 1,250 hours",
        "raise of 5% from 2026-01-01",
        "Python 3.12 programming language",
    ],
)
def test_keeps_what_is_public(query):
    assert redact(query) == query


@given(st.integers(2_600, 10**12), st.sampled_from(["{}", "{:,}", "${:,.2f}", "{}บาท", "ID{}x"]))
def test_no_large_figure_survives(number, form):
    assert redact(f"tax on {form.format(number)} here") == "tax on here"
