' Watches workbooks open, so that their formulas find the add-in.
Option Explicit

Private WithEvents host As Application
Private described As Boolean

Private Sub Workbook_Open()
    Dim book As Workbook
    Set host = Application
    For Each book In Application.Workbooks
        host_WorkbookOpen book
        host_WorkbookActivate book
    Next
End Sub

' A workbook that cannot be relinked still opens, and Repair formulas says why.
Private Sub host_WorkbookOpen(ByVal Wb As Workbook)
    Dim wasSaved As Boolean
    If Wb.IsAddin Then Exit Sub
    On Error Resume Next
    wasSaved = Wb.Saved
    Relink Wb
    If IsGenerated(Wb) Then Reenter Wb
    Wb.Saved = wasSaved
End Sub

Private Function IsGenerated(ByVal book As Workbook) As Boolean
    On Error Resume Next
    IsGenerated = book.BuiltinDocumentProperties("Comments").Value Like "Written by Costgrove*"
End Function

' MacroOptions fails while no workbook is visible, as when Excel starts.
Private Sub host_WorkbookActivate(ByVal Wb As Workbook)
    If described Then Exit Sub
    On Error GoTo NotYet
    DescribeCostgroveFunctions
    described = True
    ThisWorkbook.Saved = True
NotYet:
End Sub
