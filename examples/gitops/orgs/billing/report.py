import datetime
import pathlib

pathlib.Path("outputs/report.txt").write_text(f"Report of {datetime.date.today()}\n")
print("the report is written")
