' Watches workbooks open, so that their formulas find the add-in.
Option Explicit

Private WithEvents host As Application
Private described As Boolean
' The names of workbooks opened and not yet repaired, each between bars.
Private opened As String

Private Sub Workbook_Open()
    Dim book As Workbook
    Set host = Application
    For Each book In Application.Workbooks
        host_WorkbookOpen book
        host_WorkbookActivate book
    Next
End Sub

' Excel's objects can fail here while a workbook leaves Protected View, so the work waits for Activate.
Private Sub host_WorkbookOpen(ByVal Wb As Workbook)
    opened = opened & "|" & Wb.Name & "|"
End Sub

Private Sub host_WorkbookActivate(ByVal Wb As Workbook)
    If InStr(opened, "|" & Wb.Name & "|") > 0 Then
        opened = Replace(opened, "|" & Wb.Name & "|", "")
        If Not Repaired(Wb) Then ShowCostgroveStatus "If Costgrove's formulas show #NAME?, press Repair formulas."
    End If
    If Not described Then Describe
End Sub

Private Function Repaired(ByVal book As Workbook) As Boolean
    Dim wasSaved As Boolean, skipped As Long
    On Error GoTo Failed
    wasSaved = book.Saved
    Relink book
    If IsGenerated(book) Then skipped = Reenter(book)
    book.Saved = wasSaved
    Repaired = skipped = 0
Failed:
End Function

Private Function IsGenerated(ByVal book As Workbook) As Boolean
    On Error Resume Next ' reading a property that is not set is an error
    IsGenerated = book.BuiltinDocumentProperties("Comments").Value Like "Written by Costgrove*"
End Function

' MacroOptions fails while no workbook is visible, as when Excel starts.
Private Sub Describe()
    On Error GoTo NotYet
    DescribeCostgroveFunctions
    described = True
    ThisWorkbook.Saved = True
NotYet:
End Sub
